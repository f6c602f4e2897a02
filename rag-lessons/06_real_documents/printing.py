"""Make the lesson's files: the library typeset in two columns, a scan, and a table of shipments."""

import io
import random
import re
from collections.abc import Iterator

import pypdfium2
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from evidencekit.language.scripts import has_han
from rag_lessons.kit.library import Document

WIDTH, HEIGHT = A4
_COLUMNS = (50, 310)  # where each starts, in points
_COLUMN_WIDTH = 225
_TOP, _BOTTOM = HEIGHT - 90, 90
_SIZES = {0: 10, 1: 16, 2: 12}  # by the level of heading
_UNBREAKABLE = re.compile(r"[!-~]+ *|.")

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))  # every PDF reader knows it, so no font file is needed


def _wrapped(text: str, font: str, size: int) -> Iterator[str]:
    line, width = "", 0.0
    for unit in _UNBREAKABLE.findall(text.replace("\n", " ")):
        needed = pdfmetrics.stringWidth(unit, font, size)
        if line and width + needed > _COLUMN_WIDTH:
            yield line
            line, width = "", 0.0
        line += unit
        width += needed
    yield line


def _places(canvas: Canvas, name: str) -> Iterator[int]:
    """Yield where each next column starts, turning the page and printing its running head and foot as needed."""
    while True:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(_COLUMNS[0], HEIGHT - 40, f"Internal use only. Printed copies are not controlled. {name}")
        canvas.drawCentredString(WIDTH / 2, 40, f"Page {canvas.getPageNumber()}")
        yield from _COLUMNS
        canvas.showPage()


def two_column_pdf(document: Document) -> bytes:
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=A4)
    font = "STSong-Light" if has_han(document.text) else "Helvetica"
    places = _places(canvas, document.name)
    left, height = next(places), _TOP
    for block in document.text.split("\n\n"):
        level = len(block) - len(block.lstrip("#"))
        size = _SIZES[min(level, 2)]
        for line in _wrapped(block.lstrip("# "), font, size):
            if height < _BOTTOM:
                left, height = next(places), _TOP
            canvas.setFont(font, size)
            canvas.drawString(left, height, line)
            height -= 1.4 * size
        height -= 14
    canvas.save()
    return file.getvalue()


def price_list_pdf(rows: list[tuple[str, str]]) -> bytes:
    """A table with no lines: names on the left of the page, and prices on the right."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=A4)
    for at, cells in enumerate(rows):
        for left, cell in zip(_COLUMNS, cells, strict=True):
            canvas.drawString(left, _TOP - 14 * at, cell)
    canvas.save()
    return file.getvalue()


def scan_of(pdf: bytes, dots_an_inch: int) -> bytes:
    """The top left of the first page, as a PDF that holds only a picture of it."""
    crop = (0, HEIGHT - 230, WIDTH / 2, 60)
    picture = pypdfium2.PdfDocument(pdf)[0].render(scale=dots_an_inch / 72, crop=crop, grayscale=True).to_pil()
    size = (WIDTH / 2, 170)
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size)
    canvas.drawImage(ImageReader(picture), 0, 0, *size)
    canvas.save()
    return file.getvalue()


def shipments(count: int = 300) -> list[dict[str, str]]:
    dice = random.Random(6)
    return [
        {
            "shipment": f"S{number:04}",
            "warehouse": dice.choice(["Suzhou", "Chengdu", "Tianjin"]),
            "goods": dice.choice(["dairy", "seafood", "fruit", "vaccines"]),
            "pallets": str(dice.randint(1, 30)),
        }
        for number in range(count)
    ]
