"""Scans and images, by RapidOCR on this machine."""

import importlib.util
import io
import threading
from functools import cache
from typing import Any

from evidencekit.core.outcomes import UnreadableError, needs_extra
from evidencekit.core.text import one_line
from evidencekit.documents.layout import Cell, Line, page_blocks
from evidencekit.documents.model import Block, Document

MAX_PIXELS = 80_000_000
NEEDS_OCR = needs_extra("it is a picture, and reading it", "ocr")
_LOCK = threading.Lock()
_MOST_FRAMES = 500
_PAGE_WIDTH = 595  # an A4 page in points, which is what the layout rules expect
_BOX_PADDING = 0.1  # of a box's height: detection adds it above and below
_FONT_IN_BOX = 0.7  # of a box's height
_SAME_LINE = 0.55  # of the font's size, between two boxes' middles
_HEADING_SIZE = 1.4  # times the body's; OCR measures sizes only roughly
_PROSE_COLUMN = 170  # points wide, at least
_FEWEST_COLUMN_LINES = 5


@cache
def has_ocr() -> bool:
    """Say whether the `ocr` extra is installed, and can run on this platform."""
    return all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime")))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def recognise(image: Any, page: int) -> list[Block]:
    """Read one picture as the page of this number."""
    with _LOCK:
        found = _engine()(image.convert("RGB"))
    scale = _PAGE_WIDTH / image.width
    boxes = [] if found.boxes is None else found.boxes
    cells = [_cell(corners * scale, text) for corners, text in zip(boxes, found.txts or [], strict=True)]
    lines = _by_column(_lines([cell for cell in cells if cell.text]))
    return page_blocks(lines, page, _PAGE_WIDTH, image.height * scale, jitter=_HEADING_SIZE)


def _cell(corners: Any, text: str) -> Cell:
    left, top = corners.min(0).tolist()
    right, bottom = corners.max(0).tolist()
    height = bottom - top
    padding = height * _BOX_PADDING
    return Cell(one_line(text), left, top + padding, right, bottom - padding, height * _FONT_IN_BOX)


def _middle(cell: Cell) -> float:
    return (cell.top + cell.bottom) / 2


def _lines(cells: list[Cell]) -> list[Line]:
    lines: list[Line] = []
    for cell in sorted(cells, key=_middle):
        if lines and abs(_middle(cell) - _middle(lines[-1][0])) < _SAME_LINE * cell.size:
            lines[-1].append(cell)
        else:
            lines.append([cell])
    return [sorted(line, key=lambda cell: cell.left) for line in lines]


def _by_column(lines: list[Line]) -> list[Line]:
    """Two wide cells on most lines are two columns of prose, not a table."""
    pairs = [line for line in lines if len(line) == 2]
    wide_pairs = [line for line in pairs if all(cell.right - cell.left > _PROSE_COLUMN for cell in line)]
    if len(wide_pairs) < max(_FEWEST_COLUMN_LINES, len(lines) / 2):
        return lines
    gutter = min(right.left for _, right in wide_pairs) - 5
    cells = [cell for line in lines for cell in line]
    left_column = [[cell] for cell in cells if cell.left < gutter]
    right_column = [[cell] for cell in cells if cell.left >= gutter]
    return left_column + right_column


def open_image(data: bytes) -> Any:
    """Open a picture, refusing one with too many pixels."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF", "WEBP", "BMP"])
    except Image.DecompressionBombError as error:
        raise UnreadableError("too_large", f"it has over {MAX_PIXELS:,} pixels") from error
    if image.width * image.height > MAX_PIXELS:
        raise UnreadableError("too_large", f"it has over {MAX_PIXELS:,} pixels")
    return image


def upright(frame: Any) -> Any:
    """Return a frame as a viewer shows it: turned by its EXIF tag, and on white where it is transparent."""
    from PIL import Image, ImageOps

    turned = ImageOps.exif_transpose(frame).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", turned.size, "white"), turned).convert("RGB")


def read_image(data: bytes, url: str) -> Document:
    """Read a picture. Each frame of a TIFF is a page."""
    if not has_ocr():
        raise UnreadableError("needs_ocr", NEEDS_OCR)
    image = open_image(data)
    frames = image.n_frames if image.format == "TIFF" else 1
    blocks: list[Block] = []
    for frame in range(min(frames, _MOST_FRAMES)):
        image.seek(frame)
        blocks += recognise(upright(image), frame + 1)
    return Document(url, "", blocks)
