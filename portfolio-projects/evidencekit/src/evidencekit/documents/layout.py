"""Positioned text, from a PDF or from OCR, as headings, paragraphs and table rows in reading order.

Distances are in multiples of the font's size, and were chosen on the manuals of `bench documents`.
"""

import re
from collections import Counter
from dataclasses import replace

from evidencekit.documents.aligned_tables import aligned_rows, table_length
from evidencekit.documents.columns import flows
from evidencekit.documents.geometry import Cell, Line, Rules, area_of, glue, lines_of, merged, unwrap
from evidencekit.documents.grid import Row, table_blocks
from evidencekit.documents.model import Block, Box
from evidencekit.documents.ruled_tables import ruled_tables

__all__ = ["Cell", "Line", "glue", "page_blocks", "runs_on"]

_BULLET = re.compile(r"(?:[•●▪◦–*\uf0b7-]|\^?\d{1,2}[.)]|\(?[a-z]\))$")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?")
_NUMBERED_HEADING = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.?\s+[^\d\s]")
_FINISHED = re.compile(r"[.!?:;。！？：；][\"”’)）]?(?:\^\d+)?$")

_LONGEST_HEADING = 100  # characters
_TITLE_SIZE = 1.5  # times the body's
_SECTION_POINTS = 11.5  # a number in larger type than this is a section's, not a cell
_PARAGRAPH_GAP = 0.55  # at most, between two lines of one paragraph
_SPACED_GAP = 1.6  # the same, where a sentence goes on: contracts and drafts are double-spaced
_STRETCHED = 5  # single characters, spaced like words
_SENTENCE = 8  # words
_SIGNS = tuple("$€£¥")
_NO_RULES = Rules()


def page_blocks(
    lines: list[Line], page: int, width: float, height: float, *, jitter: float = 1.12, rules: Rules = _NO_RULES
) -> list[Block]:
    """Return one page's blocks. `jitter` is how much larger than the body a line must be to count as a heading."""
    cells = [cell for line in lines for cell in line]
    reader = _Page(_commonest_size(cells), jitter, rules)
    tables: dict[int, list[Row]] = {}
    for table in ruled_tables(cells, rules):
        taken = set(map(id, table.cells))
        whole = merged(table.cells)
        cells = [*(cell for cell in cells if id(cell) not in taken), whole]
        tables[id(whole)] = table.rows
    for flow in flows(cells, frozenset(tables)):
        reader.read(flow, tables)
    for block in reader.blocks:
        block.page = page
        block.box = block.box and _shares(block.box, width, height)
    return reader.blocks


def runs_on(earlier: str, later: str) -> bool:
    """Say whether a text stops in the middle of a sentence that the next goes on with."""
    return not _FINISHED.search(earlier[-8:]) and (later[:1].islower() or not later[:1].isascii())


def _shares(box: Box, width: float, height: float) -> Box:
    def share(position: float, length: float) -> float:
        return round(min(1.0, max(0.0, position / length)), 4)

    left, top, right, bottom = box
    return share(left, width), share(top, height), share(right, width), share(bottom, height)


def _commonest_size(cells: list[Cell]) -> float:
    characters: Counter[float] = Counter()
    for cell in cells:
        characters[round(cell.size, 1)] += len(cell.text)
    return max(characters, key=lambda size: characters[size], default=0.0)


class _Page:
    """Gathers a page's blocks. Their boxes are in points until it is done."""

    def __init__(self, body_size: float, jitter: float, rules: Rules) -> None:
        self.blocks: list[Block] = []
        self._body_size = body_size
        self._jitter = jitter
        self._rules = rules
        self._last_line: Cell | None = None  # of a paragraph or a heading that may still grow

    def read(self, flow: list[Cell], tables: dict[int, list[Row]]) -> None:
        text = [cell for cell in flow if id(cell) not in tables]
        for table in sorted((cell for cell in flow if id(cell) in tables), key=lambda cell: cell.top):
            self._read_text([cell for cell in text if cell.middle < table.top])
            text = [cell for cell in text if cell.middle >= table.top]
            self._add_table(tables[id(table)])
        self._read_text(text)

    def _read_text(self, cells: list[Cell]) -> None:
        lines = [[merged(line)] if _is_prose(line) else line for line in map(_with_signs_joined, lines_of(cells))]
        at = 0
        while at < len(lines):
            length = table_length(lines, at)
            if length:
                self._add_table(aligned_rows(lines[at : at + length], self._rules.level))
            else:
                self._add_line(merged(lines[at]))
            at += length or 1

    def _add_table(self, rows: list[Row]) -> None:
        self.blocks += table_blocks(rows)
        self._last_line = None

    def _add_line(self, line: Cell) -> None:
        stands_out = line.size > self._body_size * self._jitter and len(line.text) < _LONGEST_HEADING
        is_heading = stands_out and not line.text.endswith(("。", ".", "，", ","))
        last = self.blocks[-1] if self._last_line else None
        if last and last.box and self._continues(last, line, is_heading):
            left, top, right, bottom = last.box
            last.text = unwrap(last.text, line.text)
            last.box = area_of([replace(line, left=left, top=top, right=right, bottom=bottom), line])
        elif is_heading:
            self.blocks.append(Block("heading", line.text, self._heading_level(line), box=area_of([line])))
        else:
            self.blocks.append(Block("text", line.text, box=area_of([line])))
        self._last_line = line

    def _continues(self, block: Block, line: Cell, is_heading: bool) -> bool:
        above = self._last_line
        if above is None or is_heading != (block.kind == "heading") or _BULLET.match(line.text.split(" ")[0]):
            return False
        gap = (line.top - above.bottom) / line.size
        if is_heading:
            return -1 < gap < _PARAGRAPH_GAP and above.size == line.size and not _NUMBERED_HEADING.match(line.text)
        if -1 < gap < _PARAGRAPH_GAP and line.left < max(above.right, above.left + 5 * line.size):
            return True
        is_next_column = line.left > above.right and gap < 0
        is_full_line = above.words >= _SENTENCE // 2 and abs(above.size - line.size) < 1
        return (is_next_column or 0 < gap < _SPACED_GAP) and is_full_line and runs_on(block.text, line.text)

    def _heading_level(self, line: Cell) -> int:
        if numbered := _NUMBERED_HEADING.match(line.text):
            return min(numbered[1].count(".") + 1, 6)
        return 1 if line.size > self._body_size * _TITLE_SIZE else 2


def _with_signs_joined(line: Line) -> Line:
    """A statement sets a currency's sign apart from its figure."""
    cells: Line = []
    for cell in line:
        if cells and cells[-1].text in _SIGNS:
            sign = cells.pop()
            cell = replace(cell, text=sign.text + cell.text)
        cells.append(cell)
    return cells


def _is_prose(line: Line) -> bool:
    """Say whether a line's gaps make no table: they follow a bullet or a clause's number, or justify its text."""
    if any(cell.words >= _STRETCHED and cell.words == len(cell.text) for cell in line):
        return True
    if len(line) != 2:
        return False
    first, second = line
    is_numbered = _SECTION_NUMBER.fullmatch(first.text) and (first.size > _SECTION_POINTS or second.words >= _SENTENCE)
    return bool(_BULLET.match(first.text) or is_numbered)
