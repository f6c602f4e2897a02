"""PDF, through PDFium: its text layer, and OCR for the pages that have none."""

import threading
from typing import Any

from evidencekit.core.outcomes import UnreadableError
from evidencekit.documents.model import PICTURES_ON_PAGES, Document
from evidencekit.documents.ocr import NEEDS_OCR, has_ocr, read_upright
from evidencekit.documents.paging import unpaged
from evidencekit.documents.pdf_process import text_layer
from evidencekit.documents.pdf_text import MAX_PAGES, TextLayer, open_pdf

__all__ = ["MAX_PAGES", "PDFIUM_LOCK", "open_pdf", "read_pdf", "render"]

PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents
_SCAN_PIXELS = 2000  # along a page's longer side
_LISTED_PAGES = 20


def read_pdf(data: bytes, url: str) -> Document:
    """Read a PDF. Scanned pages that cannot be read are named in the document's notes."""
    layer = text_layer(data)
    notes = []
    if layer.scans and has_ocr():
        _read_scans(data, layer)
        notes += _note("no text could be read on pages", [page for page in layer.scans if not layer.pages[page - 1]])
    elif layer.scans:
        if not any(layer.pages):
            raise UnreadableError("needs_ocr", NEEDS_OCR)
        notes += _note("scanned pages need the ocr extra", layer.scans)
    notes += _note(PICTURES_ON_PAGES, layer.pictures)
    notes += _note("struck-through text was left out on pages", layer.struck)
    with_symbols = [block.page or 0 for page in layer.pages for block in page if block.has_unnamed_symbols]
    notes += _note("symbols with no Unicode meaning could not be read on pages", list(dict.fromkeys(with_symbols)))
    title = "" if layer.title.lower() == "untitled" else layer.title
    return Document(url, title, unpaged(layer.pages, layer.turns), notes=notes)


def _note(problem: str, pages: list[int]) -> list[str]:
    numbers = ", ".join(map(str, pages[:_LISTED_PAGES])) + (", …" if len(pages) > _LISTED_PAGES else "")
    return [f"{problem}: {numbers}"] if pages else []


def _read_scans(data: bytes, layer: TextLayer) -> None:
    with PDFIUM_LOCK, open_pdf(data) as pdf:
        for number in layer.scans:
            page = pdf[number - 1]
            layer.pages[number - 1], layer.turns[number - 1] = read_upright(render(page, _SCAN_PIXELS), number)
            page.close()


def render(page: Any, longest: int) -> Any:
    """Draw a page, `longest` pixels along its longer side."""
    return page.render(scale=longest / max(page.get_size())).to_pil().convert("RGB")
