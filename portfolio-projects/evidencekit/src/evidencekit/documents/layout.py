"""Positioned lines of text, from a PDF or from OCR, as headings, paragraphs and table rows.

Distances are in multiples of the font's size, and were chosen on the documents of `bench kb_documents`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from evidencekit.documents.model import Block
from evidencekit.language.dates import is_year
from evidencekit.language.scripts import HAN

_HAN_EDGE = re.compile(f"[{HAN}，。、；：（）]")
_BULLET = re.compile(r"(?:[•●▪–*-]|\d{1,2}[.)])$")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+")
_NUMBERED_HEADING = re.compile(rf"({_SECTION_NUMBER.pattern})\.?\s+[^\d\s]")
_CAPTION = re.compile(r"(?:Table|表)\s*\d")
_FIGURE = re.compile(r"[\d.,%$]+")

_LONGEST_HEADING = 100  # characters
_TITLE_SIZE = 1.5  # times the body's
_SECTION_POINTS = 11.5  # a number in larger type than this is a section's, not a cell
_PARAGRAPH_GAP = 0.55  # at most, between two lines of one paragraph
_ROW_GAP = 1.6  # at most, between two rows of one table
_ROW_OVERLAP = 4  # at most: a wrapped cell is drawn before the cells beside it
_STRETCHED = 5  # single characters, spaced like words


@dataclass
class Cell:
    """A run of words with no wide gap in it. The origin is the page's top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    words: int = 1


Line = list[Cell]


class _Placed(NamedTuple):
    block: Block
    area: Cell


def glue(left: str, right: str) -> str:
    """Join wrapped lines: Chinese takes no space."""
    if not left or not right:
        return left + right
    if _HAN_EDGE.match(left[-1]) and _HAN_EDGE.match(right[0]):
        return left + right
    return f"{left} {right}"


def page_blocks(lines: list[Line], page: int, width: float, height: float, *, jitter: float = 1.12) -> list[Block]:
    """Return one page's blocks. `jitter` is how much larger than the body a line must be to count as a heading."""
    body_size = _commonest_size(lines)
    lines = [[_merge(line)] if _is_prose(line) else line for line in lines]
    placed: list[_Placed] = []
    at = 0
    while at < len(lines):
        table_lines = _table_length(lines, at)
        if table_lines:
            placed += _rows(lines[at : at + table_lines])
            at += table_lines
        else:
            _add_line(placed, _merge(lines[at]), body_size, jitter)
            at += 1
    for block, area in placed:
        block.page = page
        block.box = (
            _share(area.left, width),
            _share(area.top, height),
            _share(area.right, width),
            _share(area.bottom, height),
        )
    return [block for block, _ in placed]


def _share(position: float, length: float) -> float:
    return round(min(1.0, max(0.0, position / length)), 4)


def _commonest_size(lines: list[Line]) -> float:
    characters: Counter[float] = Counter()
    for line in lines:
        for cell in line:
            characters[round(cell.size, 1)] += len(cell.text)
    return max(characters, key=lambda size: characters[size], default=0.0)


def _add_line(placed: list[_Placed], line: Cell, body_size: float, jitter: float) -> None:
    stands_out = line.size > body_size * jitter and len(line.text) < _LONGEST_HEADING
    if stands_out and not line.text.endswith(("。", ".", "，", ",")):
        placed.append(_Placed(Block("heading", line.text, _heading_level(line, body_size)), line))
        return
    if placed and placed[-1].block.kind == "text" and _continues(placed[-1].area, line):
        line = _merge([placed.pop().area, line])
    placed.append(_Placed(Block("text", line.text), line))


def _heading_level(line: Cell, body_size: float) -> int:
    if numbered := _NUMBERED_HEADING.match(line.text):
        return min(numbered[1].count(".") + 1, 6)
    return 1 if line.size > body_size * _TITLE_SIZE else 2


def _is_prose(line: Line) -> bool:
    """Say whether a line's gaps make no table: they follow a bullet or a section number, or justify Chinese."""
    if any(cell.words >= _STRETCHED and cell.words == len(cell.text) for cell in line):
        return True
    first = line[0]
    is_section_number = _SECTION_NUMBER.fullmatch(first.text) and first.size > _SECTION_POINTS
    return len(line) == 2 and bool(_BULLET.match(first.text) or is_section_number)


def _merge(cells: list[Cell]) -> Cell:
    text = ""
    for cell in cells:
        text = glue(text, cell.text)
    return Cell(
        text,
        left=min(cell.left for cell in cells),
        top=min(cell.top for cell in cells),
        right=max(cell.right for cell in cells),
        bottom=max(cell.bottom for cell in cells),
        size=max(cells, key=lambda cell: len(cell.text)).size,
    )


def _continues(paragraph: Cell, line: Cell) -> bool:
    close = -line.size < line.top - paragraph.bottom < _PARAGRAPH_GAP * line.size
    first_word = line.text.split(" ")[0]
    return close and line.left < paragraph.right and not _BULLET.match(first_word)


def _table_length(lines: list[Line], start: int) -> int:
    """Return how many lines from `start` form a table: several lines of several cells, and their wrapped text."""
    head = lines[start]
    if len(head) < 2:
        return 0
    body: list[Line] = []
    bottom = _merge(head).bottom
    for line in islice(lines, start + 1, None):
        area = _merge(line)
        close = -_ROW_OVERLAP * area.size < area.top - bottom < _ROW_GAP * area.size
        if not close or (len(line) == 1 and _ends_table(area, head)):
            break
        body.append(line)
        bottom = max(bottom, area.bottom)
    has_full_row = any(len(line) > 1 for line in body)
    return 1 + len(body) if has_full_row else 0


def _ends_table(line: Cell, head: Line) -> bool:
    """Say whether a line of one cell is prose or a caption, and not a wrapped cell."""
    spans_columns = line.left < head[0].right and line.right > head[1].right
    several_words = " " in line.text or not line.text.isascii()
    return (spans_columns and several_words) or _CAPTION.match(line.text) is not None


def _column_of(cell: Cell, head: Line) -> int:
    for column, top in enumerate(head):
        if abs(top.left - cell.left) < cell.size / 2:
            return column
    overlaps = [min(cell.right, top.right) - max(cell.left, top.left) for top in head]
    return overlaps.index(max(overlaps))


def _unwrapped(lines: list[Line]) -> list[list[Cell]]:
    """Join lines into rows. A cell that wraps puts the rest of its row on a line that starts further right."""
    head = lines[0]
    rows = [list(head)]
    for line in lines[1:]:
        unfinished = len(line) == 1 or len(rows[-1]) < len(head)
        if unfinished and _column_of(line[0], head) > 0:
            rows[-1] += line
        else:
            rows.append(list(line))
    return rows


def _texts_by_column(row: list[Cell], head: Line) -> tuple[str, ...]:
    texts = [""] * len(head)
    for cell in row:
        column = _column_of(cell, head)
        texts[column] = glue(texts[column], cell.text)
    return tuple(texts)


def _rows(lines: list[Line]) -> list[_Placed]:
    rows = _unwrapped(lines)
    columns = _texts_by_column(rows[0], lines[0])
    if any(_FIGURE.fullmatch(name) and not is_year(name) for name in columns):
        columns = ()  # a first row with figures in it is data, not a header
    placed = []
    for row in rows:
        cells = _texts_by_column(row, lines[0])
        placed.append(_Placed(Block("row", "\t".join(cells), cells=cells, columns=columns), _merge(row)))
    return placed
