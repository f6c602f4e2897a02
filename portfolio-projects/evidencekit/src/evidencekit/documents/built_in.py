"""The built-in readers. Each imports its parser only when it meets a file."""

from evidencekit.documents.formats import RawFile, Reader
from evidencekit.documents.limits import MAX_LINES, at_most
from evidencekit.documents.model import Document

_OOXML = "application/vnd.openxmlformats-officedocument"
_OPENDOCUMENT = "application/vnd.oasis.opendocument"
_CODE = (
    "py pyi js mjs jsx ts tsx vue java kt scala go rs c h cc cpp hpp cs swift rb php pl lua r jl dart sql sh ps1 bat"
    " css tex json jsonl yaml yml toml ini cfg conf xml proto log"
)


def _lines_of(file: RawFile) -> str:
    at_most(MAX_LINES, file.text.count("\n"), "lines")
    return file.text


class Html(Reader):
    """Web pages."""

    suffixes = (".html", ".htm", ".xhtml")
    media_types = ("text/html", "application/xhtml+xml")
    version = 3

    def read(self, file: RawFile) -> Document:
        """Keep the page's main content."""
        from evidencekit.documents.html import read_html

        return read_html(file.text, file.url)


class Markdown(Reader):
    """CommonMark, with tables and front matter."""

    suffixes = (".md", ".markdown", ".mdx")
    media_types = ("text/markdown",)
    version = 3

    def read(self, file: RawFile) -> Document:
        """Keep each block as it is written."""
        from evidencekit.documents.markdown import read_markdown

        return read_markdown(_lines_of(file), file.url)


class PlainText(Reader):
    """Text with no markup."""

    suffixes = (".txt", ".text")
    version = 3

    def read(self, file: RawFile) -> Document:
        """Find paragraphs, underlined headings and drawn tables."""
        from evidencekit.documents.plain import read_plain

        return read_plain(_lines_of(file), file.url)


class RestructuredText(Reader):
    """reStructuredText, as Sphinx extends it."""

    suffixes = (".rst", ".rst.txt")
    version = 3

    def read(self, file: RawFile) -> Document:
        """Read it as plain text that also has directives."""
        from evidencekit.documents.plain import read_plain

        return read_plain(_lines_of(file), file.url, rst=True)


class Pdf(Reader):
    """PDF."""

    suffixes = (".pdf",)
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read the text layer, and scanned pages by OCR."""
        from evidencekit.documents.pdf import read_pdf

        return read_pdf(file.data, file.url)


class Word(Reader):
    """DOCX."""

    suffixes = (".docx", ".docm", ".dotx")
    media_types = (f"{_OOXML}.wordprocessingml.document",)
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read paragraphs and tables."""
        from evidencekit.documents.word import read_docx

        return read_docx(file.data, file.url)


class Excel(Reader):
    """XLSX."""

    suffixes = (".xlsx", ".xlsm", ".xltx")
    media_types = (f"{_OOXML}.spreadsheetml.sheet",)
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read the rows of each visible sheet."""
        from evidencekit.documents.excel import read_xlsx

        return read_xlsx(file.data, file.url)


class Csv(Reader):
    """Tables saved as text."""

    suffixes = (".csv", ".tsv")
    media_types = ("text/csv",)
    version = 3

    def read(self, file: RawFile) -> Document:
        """Read the rows, whatever separates their cells."""
        from evidencekit.documents.sheets import read_csv

        return read_csv(file.text, file.url)


class Picture(Reader):
    """Scans and photographs."""

    suffixes = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")
    version = 2

    def read(self, file: RawFile) -> Document:
        """Read the text in it by OCR."""
        from evidencekit.documents.ocr import read_image

        return read_image(file.data, file.url)


class OldExcel(Reader):
    """XLS."""

    suffixes = (".xls", ".xlt")

    def read(self, file: RawFile) -> Document:
        """Read the rows of each visible sheet."""
        from evidencekit.documents.old_excel import read_xls

        return read_xls(file.data, file.url)


class PowerPoint(Reader):
    """PPTX."""

    suffixes = (".pptx", ".pptm", ".ppsx", ".potx")
    media_types = (f"{_OOXML}.presentationml.presentation",)

    def read(self, file: RawFile) -> Document:
        """Read each slide, with its notes."""
        from evidencekit.documents.slides import read_pptx

        return read_pptx(file.data, file.url)


class OldWord(Reader):
    """DOC."""

    suffixes = (".doc", ".dot")
    media_types = ("application/msword",)

    def read(self, file: RawFile) -> Document:
        """Have LibreOffice make DOCX of it."""
        from evidencekit.documents.libreoffice import convert
        from evidencekit.documents.word import read_docx

        return read_docx(convert(file.data, ".doc", "docx"), file.url)


class OldPowerPoint(Reader):
    """PPT."""

    suffixes = (".ppt", ".pps")
    media_types = ("application/vnd.ms-powerpoint",)

    def read(self, file: RawFile) -> Document:
        """Have LibreOffice make PPTX of it."""
        from evidencekit.documents.libreoffice import convert
        from evidencekit.documents.slides import read_pptx

        return read_pptx(convert(file.data, ".ppt", "pptx"), file.url)


class RichText(Reader):
    """RTF."""

    suffixes = (".rtf",)
    media_types = ("application/rtf", "text/rtf")

    def read(self, file: RawFile) -> Document:
        """Read its text, and none of its markup."""
        from evidencekit.documents.rtf import read_rtf

        return read_rtf(file.data, file.url)


class OpenDocument(Reader):
    """ODT, ODP and ODG."""

    suffixes = (".odt", ".ott", ".fodt", ".odp", ".otp", ".fodp", ".odg")
    media_types = (f"{_OPENDOCUMENT}.text", f"{_OPENDOCUMENT}.presentation")

    def read(self, file: RawFile) -> Document:
        """Read the text, or each slide with its notes."""
        from evidencekit.documents.opendocument import read_opendocument

        return read_opendocument(file.data, file.url)


class OpenDocumentSheet(Reader):
    """ODS."""

    suffixes = (".ods", ".ots", ".fods")
    media_types = (f"{_OPENDOCUMENT}.spreadsheet",)

    def read(self, file: RawFile) -> Document:
        """Read the rows of each visible sheet."""
        from evidencekit.documents.opendocument import read_ods

        return read_ods(file.data, file.url)


class Epub(Reader):
    """Books."""

    suffixes = (".epub",)
    media_types = ("application/epub+zip",)

    def read(self, file: RawFile) -> Document:
        """Read the chapters in order."""
        from evidencekit.documents.bundles import read_epub

        return read_epub(file)


class Zip(Reader):
    """Folders of documents, zipped."""

    suffixes = (".zip",)
    media_types = ("application/zip",)

    def read(self, file: RawFile) -> Document:
        """Read each file inside."""
        from evidencekit.documents.bundles import read_zip

        return read_zip(file)


class Mail(Reader):
    """One message."""

    suffixes = (".eml",)
    media_types = ("message/rfc822",)

    def read(self, file: RawFile) -> Document:
        """Read it and its attachments."""
        from evidencekit.documents.mail import read_eml

        return read_eml(file)


class Mailbox(Reader):
    """Many messages."""

    suffixes = (".mbox",)

    def read(self, file: RawFile) -> Document:
        """Read each, with its attachments."""
        from evidencekit.documents.mail import read_mbox

        return read_mbox(file)


class Outlook(Reader):
    """A message that Outlook saved."""

    suffixes = (".msg",)

    def read(self, file: RawFile) -> Document:
        """Read it and its attachments."""
        from evidencekit.documents.mail import read_msg

        return read_msg(file)


class SavedPage(Reader):
    """A web page that was saved as one file."""

    suffixes = (".mhtml", ".mht")

    def read(self, file: RawFile) -> Document:
        """Keep the page's main content."""
        from evidencekit.documents.mail import read_mhtml

        return read_mhtml(file)


class Notebook(Reader):
    """Jupyter notebooks."""

    suffixes = (".ipynb",)

    def read(self, file: RawFile) -> Document:
        """Read each cell, with its outputs."""
        from evidencekit.documents.notebook import read_notebook

        return read_notebook(file.text, file.url)


class SourceCode(Reader):
    """Programs, settings and logs."""

    suffixes = tuple(f".{suffix}" for suffix in _CODE.split())

    def read(self, file: RawFile) -> Document:
        """Read runs of numbered lines."""
        from evidencekit.documents.source_code import line_runs

        return Document(file.url, "", line_runs(file.data))
