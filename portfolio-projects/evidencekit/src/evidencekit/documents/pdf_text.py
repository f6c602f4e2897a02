"""A PDF's text layer: positioned words as blocks, and which pages are scans."""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.text import printable, squeeze
from evidencekit.documents.layout import Cell, Line, glue, page_blocks
from evidencekit.documents.model import Block

# Shares of a page that its pictures must cover for it to count as a scan.
_SCAN_WITH_TEXT = 0.5
_SCAN_WITHOUT_TEXT = 0.1
_FONT_IN_LINE = 0.85  # a font's size, as a share of its line's height


MAX_PAGES = 3000
MAX_SCAN_PIXELS = 150_000_000  # a scan is drawn in the calling process
_STAMP = 80  # characters that a scanner may print on a page
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")  # PDFium gives either of these for a hyphen at a line's end
_SMALLEST_FONT = 3  # points; some writers scale a 1-point font instead

# In multiples of the font's size.
_SAME_LINE = 0.6
_WORD_OVERLAP = 0.7
_WORD_GAP = 1.05


@dataclass
class TextLayer:
    """A PDF's blocks, page by page."""

    title: str
    pages: list[list[Block]] = field(default_factory=list)
    scans: list[int] = field(default_factory=list)  # page numbers


def open_pdf(data: bytes) -> Any:
    """Open a PDF with PDFium, or name why it cannot be."""
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("encrypted", "it needs a password; save a copy without one") from error
        raise UnreadableError("corrupt", "it is not a readable PDF") from error


def read_layer(data: bytes, allow_time: Callable[[], None]) -> TextLayer:
    """Read every page. `allow_time` is called before each step that could go on for ever."""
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
    """Say whether a page is mostly a picture, with no text beyond what a scanner stamps on it."""
    if sum(len(block.text) for block in blocks) > _STAMP:
        return False
    covered = 0.0
    for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        if math.prod(picture.get_px_size()) > MAX_SCAN_PIXELS:
            raise UnreadableError("too_large", f"a picture in it has over {MAX_SCAN_PIXELS:,} pixels")
        left, bottom, right, top = picture.get_bounds()
        covered += (right - left) * (top - bottom)
    share_needed = _SCAN_WITH_TEXT if blocks else _SCAN_WITHOUT_TEXT
    return bool(covered > share_needed * page.get_width() * page.get_height())


def _lines(page: Any, origin_x: float, origin_y: float) -> list[Line]:
    """Return lines in the order that they were drawn, which keeps the columns of a page apart."""
    source = page.get_textpage()
    lines: list[Line] = []
    for word in _WORD.finditer(_characters(source)):
        cell = _cell(source, word, origin_x, origin_y)
        last = lines[-1][-1] if lines else None
        if last is None or abs(cell.bottom - last.bottom) > _SAME_LINE * cell.size:
            lines.append([cell])
        elif -_WORD_OVERLAP * cell.size < cell.left - last.right < _WORD_GAP * cell.size:
            last.text = glue(last.text, cell.text)
            last.right = cell.right
            last.words += 1
        else:  # a gap, or a cell that overflowed
            lines[-1].append(cell)
    source.close()
    return lines


def _characters(source: Any) -> str:
    """Return a page's text with exactly one character for each of PDFium's positions."""
    count = source.count_chars()
    text: str = source.get_text_range()
    if len(text) == count:
        return text
    codes = (raw.FPDFText_GetUnicode(source, at) for at in range(count))
    return "".join(chr(min(code, sys.maxunicode)) for code in codes)


def _cell(source: Any, word: re.Match[str], origin_x: float, origin_y: float) -> Cell:
    left, bottom, _, top = source.get_charbox(word.start(), loose=True)
    _, _, right, _ = source.get_charbox(word.end() - 1, loose=True)
    size = raw.FPDFText_GetFontSize(source, word.start())
    if size <= _SMALLEST_FONT:
        size = max(top - bottom, 1.0) * _FONT_IN_LINE
    text = printable(word.group().replace("\ufffe", "-").replace("\x02", "-"))
    return Cell(text, left - origin_x, origin_y - top, right - origin_x, origin_y - bottom, size)
