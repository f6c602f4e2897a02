"""A PDF's text layer: positioned words as blocks, and which pages are scans."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evidencekit.documents.layout import Cell, Line, glue, page_blocks
from evidencekit.documents.model import Block
from evidencekit.outcomes import UnreadableError
from evidencekit.text import printable, squeeze

MAX_PAGES = 3000
MAX_SCAN_PIXELS = 150_000_000  # a scan is drawn in the calling process


@dataclass
class TextLayer:
    title: str
    pages: list[list[Block]] = field(default_factory=list)
    scans: list[int] = field(default_factory=list)  # page numbers


def open_pdf(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("encrypted", "it needs a password; save a copy without one") from error
        raise UnreadableError("corrupt", "it is not a readable PDF") from error


def read_layer(data: bytes, allow_time: Callable[[], None]) -> TextLayer:
    """`allow_time` is called before each step that could go on for ever."""
    allow_time()
    with open_pdf(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError("too_large", f"it has more than {MAX_PAGES} pages")
        layer = TextLayer(printable(squeeze(pdf.get_metadata_value("Title"))))
        for number in range(1, len(pdf) + 1):
            allow_time()
            page = pdf[number - 1]
            left, bottom, right, top = page.get_bbox()
            layer.pages.append(page_blocks(_lines(page, left, top), number, right - left, top - bottom))
            if _is_scan(page, layer.pages[-1]):
                layer.scans.append(number)
            page.close()
    return layer


def _is_scan(page: Any, blocks: list[Block]) -> bool:
    """Mostly a picture, with no text beyond what a scanner stamps on it."""
    if sum(len(block.text) for block in blocks) > 80:
        return False
    pictures = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    if any(width * height > MAX_SCAN_PIXELS for width, height in (picture.get_px_size() for picture in pictures)):
        raise UnreadableError("too_large", f"a picture in it has over {MAX_SCAN_PIXELS:,} pixels")
    bounds = [picture.get_bounds() for picture in pictures]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > (0.5 if blocks else 0.1) * page.get_width() * page.get_height())


def _lines(page: Any, origin_x: float, origin_y: float) -> list[Line]:
    """Lines in the order that they were drawn, which keeps the columns of a page apart."""
    source = page.get_textpage()
    count = source.count_chars()
    text = source.get_text_range()
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(source, at), 0x10FFFF)) for at in range(count))
    lines: list[Line] = []
    for word in re.finditer(r"[^\s\ufffe\x02]+[\ufffe\x02]?", text):
        left, bottom, _, top = source.get_charbox(word.start(), loose=True)
        right = source.get_charbox(word.end() - 1, loose=True)[2]
        size = raw.FPDFText_GetFontSize(source, word.start())
        size = size if size > 3 else max(top - bottom, 1.0) * 0.85  # some writers scale a 1-point font
        spelled = printable(word.group().replace("\ufffe", "-").replace("\x02", "-"))
        cell = Cell(spelled, left - origin_x, origin_y - top, right - origin_x, origin_y - bottom, size)
        last = lines[-1][-1] if lines else None
        if last is None or abs(cell.bottom - last.bottom) > 0.6 * size:
            lines.append([cell])
        elif not -0.7 * size < cell.left - last.right < 1.05 * size:  # a gap, or a cell that overflowed
            lines[-1].append(cell)
        else:
            last.text, last.right = glue(last.text, cell.text), cell.right
            last.words += 1
    source.close()
    return lines
