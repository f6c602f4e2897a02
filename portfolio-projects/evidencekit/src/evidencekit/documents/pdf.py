"""PDF, through PDFium: its text layer, and OCR for the pages that have none."""

import threading
from collections import Counter
from typing import Any

from evidencekit.core.outcomes import UnreadableError
from evidencekit.documents.model import Block, Document
from evidencekit.documents.ocr import NEEDS_OCR, has_ocr, recognise
from evidencekit.documents.pdf_process import text_layer
from evidencekit.documents.pdf_text import MAX_PAGES, TextLayer, open_pdf

__all__ = ["MAX_PAGES", "PDFIUM_LOCK", "open_pdf", "read_pdf", "render"]

PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents
_SCAN_PIXELS = 2000  # along a page's longer side
_HEAD_MARGIN = 0.09  # of the page's height
_FOOT_MARGIN = 0.92
_LISTED_PAGES = 20


def read_pdf(data: bytes, url: str) -> Document:
    """Read a PDF. Scanned pages that cannot be read are named in the document's notes."""
    layer = text_layer(data)
    notes = []
    if layer.scans and has_ocr():
        _read_scans(data, layer)
    elif layer.scans:
        if not any(layer.pages):
            raise UnreadableError("needs_ocr", NEEDS_OCR)
        numbers = ", ".join(map(str, layer.scans[:_LISTED_PAGES]))
        notes.append(f"scanned pages need the ocr extra: {numbers}")
    blocks = [block for page in layer.pages for block in page]
    title = "" if layer.title.lower() == "untitled" else layer.title
    return Document(url, title, _without_running_heads(blocks), notes=notes)


def _read_scans(data: bytes, layer: TextLayer) -> None:
    with PDFIUM_LOCK, open_pdf(data) as pdf:
        for number in layer.scans:
            page = pdf[number - 1]
            layer.pages[number - 1] = recognise(render(page, _SCAN_PIXELS), number)
            page.close()


def render(page: Any, longest: int) -> Any:
    """Draw a page, `longest` pixels along its longer side."""
    return page.render(scale=longest / max(page.get_size())).to_pil().convert("RGB")


def _without_running_heads(blocks: list[Block]) -> list[Block]:
    """Drop what stands in the margin of at least half of the pages, and at least three."""
    repeats = Counter(map(_margin_text, blocks))
    pages = len({block.page for block in blocks})
    running = {text for text, count in repeats.items() if text is not None and count >= max(3, pages // 2)}
    return [block for block in blocks if _margin_text(block) not in running]


def _margin_text(block: Block) -> str | None:
    """Return a block's text without its page number, if it stands at the head or the foot."""
    if block.box is None:
        return None
    _, top, _, bottom = block.box
    if bottom < _HEAD_MARGIN or top > _FOOT_MARGIN:
        return "".join(character for character in block.text if not character.isdecimal())
    return None
