"""Rows of cells, from any format, as blocks in which every figure has its row's and its column's names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from evidencekit.core.text import has_digit
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block, Box
from evidencekit.language.dates import is_year

LEVELS = " / "  # between the names that several header rows give one column
_HEADER_FILL = 0.7  # of the widest row's cells; titles and notes above a table fill fewer
_TOP_ROWS = 50
_MOST_HEADER_ROWS = 4
_FIGURE = re.compile(r"\(?[-+−]?[$€£¥￥]? ?[-−]?\d[\d.,/:' -]*[%$€£]?\)?(?:\[?\^\w+\]?)?")


@dataclass(slots=True)
class Row:
    """One row, with each cell in its column. A merged cell's text stands in its first."""

    cells: list[str]
    values: list[str] = field(default_factory=list)  # see `Block.values`
    location: str = ""
    is_header: bool = False  # the format says so
    page: int | None = None
    box: Box | None = None
    reaches: dict[int, int] = field(default_factory=dict)  # a merged cell's first column, and its last
    above: dict[int, str] = field(default_factory=dict)  # the text of cells that reach down into this row

    @property
    def filled(self) -> int:
        """How many cells have text of their own."""
        return len(self.cells) - self.cells.count("")


class Merge(NamedTuple):
    """The first and the last row and column of a merged cell, from 0."""

    top: int
    left: int
    bottom: int
    right: int


def is_figure(text: str) -> bool:
    """Say whether a cell holds a number, an amount or a date, and no words."""
    return _FIGURE.fullmatch(text) is not None


def is_name(text: str) -> bool:
    """Say whether a cell could name a column: it is words, or a period such as 2024-03."""
    is_period = is_year(text[:4]) and not text[4:5].isdigit() and text[4:5] not in (".", ",")
    return is_period or not is_figure(text)


def merge_cells(rows: Sequence[Row], merges: Iterable[Merge]) -> None:
    """Record in the rows which cells each merged cell covers."""
    covered = 0
    for top, left, bottom, right in merges:
        if top >= len(rows) or left >= len(rows[top].cells):
            continue
        text = rows[top].cells[left]
        right = min(right, MAX_COLUMNS - 1)
        for number in range(top, min(bottom + 1, len(rows))):
            if right > left:
                rows[number].reaches[left] = right
            if number > top:
                rows[number].above[left] = text
            covered += right - left + 1
        at_most(MAX_CELLS, covered, "merged cells")


def table_blocks(rows: Sequence[Row], *, expects_header: bool = True) -> list[Block]:
    """Return a table's title, header and rows. Without `expects_header`, a first row must look like one."""
    rows = [row for row in rows if row.filled]
    if not rows:
        return []
    start = header_position(rows)
    end = start + _header_depth(rows[start:], expects_header)
    width = max(len(row.cells) for row in rows[start:])
    columns = _column_names(rows[start:end], width)
    blocks = [text_block(row) for row in rows[:start]]
    if columns:
        blocks.append(_header_block(rows[start:end], columns))
    for row in rows[end:]:
        if row.is_header and row.filled > 1:  # a second table goes on in the same frame
            columns = _column_names([row], width)
            blocks.append(_header_block([row], columns))
        else:
            blocks.append(_row_block(row, columns))
    return blocks


def text_block(row: Row) -> Block:
    """Return a row that is a title or a note, and no data."""
    text = " ".join(filter(None, row.cells))
    return Block("text", text, location=row.location, page=row.page, box=row.box)


def header_position(rows: Sequence[Row]) -> int:
    """Return how many rows of titles and notes stand above a table."""
    widest = max(row.filled for row in rows[:_TOP_ROWS])
    for at, row in enumerate(rows):
        lacks_only_a_corner = row.filled >= widest - 1 and not row.cells[0]
        is_title = row.filled == 1 < widest and not lacks_only_a_corner and not _heads_next(rows[at : at + 2])
        is_full = row.filled >= _HEADER_FILL * widest or lacks_only_a_corner
        if not is_title and (is_full or row.is_header or _heads_next(rows[at : at + 2])):
            return at
    return 0


def _header_depth(rows: Sequence[Row], expects_header: bool) -> int:
    first = rows[0]
    if not first.is_header and (len(rows) < 2 or not _looks_like_header(rows, expects_header)):
        return 0
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1):
        if not (
            rows[depth].is_header or _heads_next(rows[depth - 1 : depth + 1]) or _gives_units(rows[depth : depth + 2])
        ):
            break
        depth += 1
    return depth


def _looks_like_header(rows: Sequence[Row], expects_header: bool) -> bool:
    first, second = rows[0].cells, rows[1].cells
    is_a_form = len(first) == 2 and all(row.cells[0].endswith((":", "：")) for row in rows[:2])
    if is_a_form or not all(map(is_name, first)):
        return False
    if expects_header or _heads_next(rows[:2]):
        return True
    stands_over_figures = any(name and not is_name(cell) for name, cell in zip(first, second, strict=False))
    return stands_over_figures or (len(first) > 2 and all(first) and not any(map(has_digit, first)))


def _heads_next(pair: Sequence[Row]) -> bool:
    """Say whether the upper of two rows names groups of the lower one's columns."""
    if len(pair) < 2:
        return False
    upper, lower = pair
    if lower.filled < 2 or not all(map(is_name, [*upper.cells, *lower.cells])):
        return False
    if upper.filled == 1 and upper.cells[0]:
        return False  # a title
    if any(upper.cells[left] and all(lower.cells[left : right + 1]) for left, right in upper.reaches.items()):
        return True
    # A CSV file or a PDF has lost its merges, and shows them only by gaps.
    stacked = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    has_gap_above = any(below and not top for top, below in stacked[1:])
    has_gap_below = any(top and not below for top, below in stacked)
    has_repeats = len(set(filter(None, lower.cells))) < lower.filled
    return has_gap_above and (has_gap_below or has_repeats or not upper.cells[0])


def _gives_units(pair: Sequence[Row]) -> bool:
    """Say whether a row has no name of its own, and only a word or a sign above each figure, such as "kg" or "$"."""
    units, first = pair[0].cells, pair[1].cells
    stacked = [(unit, cell) for unit, cell in zip(units, first, strict=False) if unit]
    is_over_figures = all(not has_digit(unit.replace("000", "")) and is_figure(cell) for unit, cell in stacked)
    return not units[0] and bool(first[0]) and bool(stacked) and is_over_figures


def _column_names(header: Sequence[Row], width: int) -> tuple[str, ...]:
    if not header:
        return ()
    levels = [_spread(row, below, width) for row, below in zip_longest(header, header[1:])]
    names = [
        LEVELS.join(dict.fromkeys(name for name in stack if name.strip("-–"))) for stack in zip(*levels, strict=True)
    ]
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def _spread(row: Row, below: Row | None, width: int) -> list[str]:
    """Return a header row with each group's name over all of its columns."""
    names = [*row.cells, *[""] * width][:width]
    for left, right in row.reaches.items():
        for column in range(left + 1, min(right + 1, width)):
            names[column] = names[left]
    if below and not row.reaches:
        under = [*below.cells, *[""] * width]
        for column in range(1, width):
            if not names[column] and under[column] and under[column - 1] and column not in row.above:
                names[column] = names[column - 1]
    return names


def _header_block(header: Sequence[Row], columns: tuple[str, ...]) -> Block:
    text = "\n".join("\t".join(row.cells) for row in header)
    first = header[0]
    return Block("row", text, cells=columns, columns=columns, location=first.location, page=first.page, box=first.box)


def _row_block(row: Row, columns: tuple[str, ...]) -> Block:
    cells, values = list(row.cells), list(row.values)
    for column, text in row.above.items():
        cells += [""] * (column + 1 - len(cells))
        values = values or list(row.cells)
        values += [""] * (column + 1 - len(values))
        cells[column] = text
        is_label = column == 0 or is_name(text)
        values[column] = text if is_label else ""  # a merged figure is shown in each row, and counted in the first
    block = Block("row", "\t".join(row.cells), cells=tuple(cells), columns=columns, location=row.location)
    block.values = () if values == cells else tuple(values)
    block.page = row.page
    block.box = row.box
    return block
