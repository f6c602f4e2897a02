"""Pages as pictures: for showing where a quote is, and for a vision model to read charts."""

import io
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import squeeze
from evidencekit.documents.formats import format_of
from evidencekit.documents.model import FIGURES_NOT_READ, MODEL_READ, PICTURES_ON_PAGES, Block, Document
from evidencekit.documents.ocr import open_image, upright
from evidencekit.documents.reader import read_file

_TALLEST_RULE = 25  # points: a line, or the shading of a table's row
_WIDEST_RULE = 5
_WIDEST_BAR = 0.25  # of the page


log = logging.getLogger(__name__)

MAX_FIGURES = 50  # for one document
_PAGE_PIXELS = 1400
_PICTURE_PIXELS = 1600
_HIGHLIGHT = (255, 230, 0, 80)
_OUTLINE = (214, 140, 0, 255)
_SMALLEST_FIGURE = 0.04  # of the page; below it, a logo
_LARGEST_FIGURE = 0.85  # above it, a scan or a background
_BARS_OF_A_CHART = 3
_RECTANGLE_SEGMENTS = 6

See = Callable[[bytes], str | Failure]  # a vision model's reading of a PNG


def page_png(path: Path, page: int, box: list[float] | None = None) -> bytes:
    """Draw one page of a PDF or a picture, with `box` highlighted."""
    from PIL import ImageDraw

    image = _page_image(path, page)
    if box:
        left, top, right, bottom = box
        width, height = image.size
        area = (left * width - 4, top * height - 3, right * width + 4, bottom * height + 3)
        ImageDraw.Draw(image, "RGBA").rectangle(area, _HIGHLIGHT, _OUTLINE, width=2)
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return stream.getvalue()


def _page_image(path: Path, page: int) -> Any:
    if format_of(path.name) == "pdf":
        from evidencekit.documents.pdf import PDFIUM_LOCK, open_pdf, render

        with PDFIUM_LOCK, open_pdf(path.read_bytes()) as pdf:
            return render(pdf[page - 1], _PAGE_PIXELS)
    frames = open_image(path.read_bytes())
    frames.seek(page - 1)
    image = upright(frames)
    image.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
    return image


def _has_figure(page: Any) -> bool:
    """Say whether a page has a sizeable picture, or a drawing with curves or bars rather than a table's rules."""
    import pypdfium2.raw as raw

    page_width, page_height = page.get_size()
    bars = 0
    for part in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = part.get_bounds()
        width, height = right - left, top - bottom
        is_picture = part.type == raw.FPDF_PAGEOBJ_IMAGE
        if is_picture and _SMALLEST_FIGURE < width * height / (page_width * page_height) < _LARGEST_FIGURE:
            return True
        is_rule = height <= _TALLEST_RULE or width <= _WIDEST_RULE
        if is_rule:
            continue
        if not is_picture and raw.FPDFPath_CountSegments(part) > _RECTANGLE_SEGMENTS:
            return True
        if width < _WIDEST_BAR * page_width:
            bars += 1
    return bars >= _BARS_OF_A_CHART


def _figure_pages(path: Path) -> list[int]:
    if format_of(path.name) == "image":
        return [1]
    from evidencekit.documents.pdf import PDFIUM_LOCK, open_pdf

    with PDFIUM_LOCK, open_pdf(path.read_bytes()) as pdf:
        return [number for number, page in enumerate(pdf, 1) if _has_figure(page)]


def reader_with_vision(see: See) -> Callable[[Path], Document | Failure]:
    """Return a `read_file` that also has the figures in PDFs and pictures read."""
    return partial(_read_with_figures, see)


def _read_with_figures(see: See, path: Path) -> Document | Failure:
    found = read_file(path)
    if format_of(path.name) not in ("pdf", "image"):
        return found
    if isinstance(found, Failure) and found.reason not in ("empty", "needs_ocr"):
        return found
    document = found if isinstance(found, Document) else Document(path.absolute().as_uri(), path.name, [])
    figures, lost = _figures(see, path)
    if not document.blocks and not figures:
        return found
    notes = [note for note in document.notes if not note.startswith(PICTURES_ON_PAGES)]
    if lost:
        notes.append(f"{FIGURES_NOT_READ}: {', '.join(lost)}")
    return Document(document.url, document.title, document.blocks + figures, notes=notes)


def _figures(see: See, path: Path) -> tuple[list[Block], list[str]]:
    """Return what the model read, and what it could not."""
    try:
        pages = _figure_pages(path)
        readings = {page: see(page_png(path, page)) for page in pages[:MAX_FIGURES]}
    except Exception:  # a boundary: the text that was read still stands
        log.info("drawing the figures of %s failed", path, exc_info=True)
        return [], ["page 0 (corrupt)"]
    figures, lost = [], []
    for page, reading in readings.items():
        if isinstance(reading, Failure):
            lost.append(f"page {page} ({reading.reason})")
        else:
            figures.append(Block("text", squeeze(reading), level=1, page=page, location=MODEL_READ))
    if len(pages) > MAX_FIGURES:
        lost.append(f"{len(pages) - MAX_FIGURES} more pages")
    return figures, lost
