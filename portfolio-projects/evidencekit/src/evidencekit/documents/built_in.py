"""The built-in readers. Each imports its parser only when it meets a file."""

from evidencekit.documents.formats import RawFile, Reader
from evidencekit.documents.limits import MAX_LINES, at_most
from evidencekit.documents.model import Document


def _lines_of(file: RawFile) -> str:
    at_most(MAX_LINES, file.text.count("\n"), "lines")
    return file.text


class Html(Reader):
    """Web pages."""

    suffixes = (".html", ".htm", ".xhtml")
    media_types = ("text/html", "application/xhtml+xml")
    version = 2

    def read(self, file: RawFile) -> Document:
        """Keep the page's main content."""
        from evidencekit.documents.html import read_html

        return read_html(file.text, file.url)


class Markdown(Reader):
    """CommonMark, with tables and front matter."""

    suffixes = (".md", ".markdown", ".mdx")
    media_types = ("text/markdown",)
    version = 2

    def read(self, file: RawFile) -> Document:
        """Keep each block as it is written."""
        from evidencekit.documents.markdown import read_markdown

        return read_markdown(_lines_of(file), file.url)


class PlainText(Reader):
    """Text with no markup."""

    suffixes = (".txt", ".text")
    version = 2

    def read(self, file: RawFile) -> Document:
        """Find paragraphs, underlined headings and drawn tables."""
        from evidencekit.documents.plain import read_plain

        return read_plain(_lines_of(file), file.url)


class RestructuredText(Reader):
    """reStructuredText, as Sphinx extends it."""

    suffixes = (".rst", ".rst.txt")
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read it as plain text that also has directives."""
        from evidencekit.documents.plain import read_plain

        return read_plain(_lines_of(file), file.url, rst=True)


class Pdf(Reader):
    """PDF."""

    suffixes = (".pdf",)

    def read(self, file: RawFile) -> Document:
        """Read the text layer, and scanned pages by OCR."""
        from evidencekit.documents.pdf import read_pdf

        return read_pdf(file.data, file.url)


class Word(Reader):
    """DOCX."""

    suffixes = (".docx",)

    def read(self, file: RawFile) -> Document:
        """Read paragraphs and tables."""
        from evidencekit.documents.word import read_docx

        return read_docx(file.data, file.url)


class Excel(Reader):
    """XLSX."""

    suffixes = (".xlsx", ".xlsm")

    def read(self, file: RawFile) -> Document:
        """Read the rows of each visible sheet."""
        from evidencekit.documents.sheets import read_xlsx

        return read_xlsx(file.data, file.url)


class Csv(Reader):
    """Tables saved as text."""

    suffixes = (".csv", ".tsv")
    media_types = ("text/csv",)
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read the rows, whatever separates their cells."""
        from evidencekit.documents.sheets import read_csv

        return read_csv(file.text, file.url)


class Picture(Reader):
    """Scans and photographs."""

    suffixes = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")

    def read(self, file: RawFile) -> Document:
        """Read the text in it by OCR."""
        from evidencekit.documents.ocr import read_image

        return read_image(file.data, file.url)
