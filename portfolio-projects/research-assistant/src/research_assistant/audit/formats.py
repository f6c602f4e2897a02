"""Read a report with its links. Markdown and DOCX become HTML first, so that one walk serves all three."""

import io
from dataclasses import replace

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.documents import read_bytes
from evidencekit.documents.formats import RawFile
from evidencekit.documents.model import Block
from evidencekit.documents.reader import format_in, gunzip
from research_assistant.audit.linked_html import html_blocks
from research_assistant.audit.linked_pdf import pdf_blocks
from research_assistant.audit.marks import without_marks

_DEEPEST = 100


def linked_blocks(file: RawFile, media_type: str = "") -> list[Block] | Failure:
    """Return a report's blocks, with each link held in the text where it stood."""
    # The ordinary reader goes first: it knows the limits, and names what is wrong with a damaged file.
    document = read_bytes(file.data, file.url, media_type, file.charset)
    if isinstance(document, Failure):
        return document
    file = replace(file, data=gunzip(file.data))
    plain = [replace(block, text=without_marks(block.text)) for block in document.blocks]
    try:
        match format_in(file, media_type):
            case "markdown" | "text":
                return html_blocks(_from_markdown(file.text))
            case "html":
                return html_blocks(file.text)
            case "docx":
                return html_blocks(_from_docx(file.data))
            case "pdf":
                return pdf_blocks(file.data, plain)
    except UnreadableError as error:
        return error.failure
    return plain


def _from_markdown(source: str) -> str:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"]).use(footnote_plugin)
    if source.startswith("---\n"):
        parser.use(front_matter_plugin)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # file: too; this HTML is never shown
    return f"<body>{parser.render(source)}</body>"


def _from_docx(data: bytes) -> str:
    import mammoth

    no_pictures = mammoth.images.img_element(lambda image: {})
    return f"<body>{mammoth.convert_to_html(io.BytesIO(data), convert_image=no_pictures).value}</body>"
