"""PDF, through PDFium: its text layer, and OCR for the pages that have none."""

import re
import threading
from collections import Counter
from typing import Any

from evidencekit.documents.model import Block, Document
from evidencekit.documents.ocr import NEEDS_OCR, has_ocr, recognise
from evidencekit.documents.pdf_process import text_layer
from evidencekit.documents.pdf_text import MAX_PAGES, open_pdf
from evidencekit.outcomes import UnreadableError

__all__ = ["MAX_PAGES", "PDFIUM_LOCK", "open_pdf", "read_pdf", "render"]

PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents


def read_pdf(data: bytes, url: str) -> Document:
    layer = text_layer(data)
    blank = [] if has_ocr() else layer.scans
    if layer.scans and not blank:
        with PDFIUM_LOCK, open_pdf(data) as pdf:
            for number in layer.scans:
                page = pdf[number - 1]
                layer.pages[number - 1] = recognise(render(page, 2000), number)
                page.close()
    blocks = [block for page in layer.pages for block in page]
    if blank and not blocks:
        raise UnreadableError("needs_ocr", NEEDS_OCR)
    notes = [f"scanned pages need the ocr extra: {', '.join(map(str, blank[:20]))}"] if blank else []
    title = "" if layer.title.lower() == "untitled" else layer.title
    return Document(url, title, _without_running_heads(blocks), notes=notes)


def render(page: Any, longest: int) -> Any:
    return page.render(scale=longest / max(page.get_size())).to_pil().convert("RGB")


def _without_running_heads(blocks: list[Block]) -> list[Block]:
    def margin_text(block: Block) -> str | None:
        outer = block.box is not None and (block.box[3] < 0.09 or block.box[1] > 0.92)
        return re.sub(r"\d+", "", block.text) if outer else None

    repeats = Counter(text for block in blocks if (text := margin_text(block)) is not None)
    pages = len({block.page for block in blocks})
    running = {text for text, count in repeats.items() if count >= max(3, pages // 2)}
    return [block for block in blocks if margin_text(block) not in running]
