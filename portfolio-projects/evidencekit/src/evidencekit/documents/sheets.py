"""A sheet of cells as tables, and CSV. One table gives the same rows however it was saved."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from evidencekit.core.outcomes import UnreadableError, no_wheel
from evidencekit.core.text import one_line
from evidencekit.documents.grid import Merge, Row, header_position, is_name, merge_cells, table_blocks, text_block
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block, Document

MAX_ROWS = 200_000
_SNIFFED = 20_000  # characters
_DELIMITERS = [",", ";", "\t", "|"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_LONGEST_TITLE = 200  # characters; more above a table is prose
_LOOKED_AHEAD = 8  # rows after a gap, for another table's header


def column_letters(column: int) -> str:
    """Name a column, counted from 0, as a spreadsheet does."""
    before, last = divmod(column, 26)
    letter = chr(ord("A") + last)
    return column_letters(before - 1) + letter if before else letter


@dataclass
class Sheet:
    """One sheet, filled row by row from the top. Empty rows count."""

    name: str = ""
    rows: list[Row] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    cells: int = 0  # in it and in the sheets before it

    def add(self, texts: Iterable[str], values: Sequence[str] = ()) -> None:
        """Add the next row: its cells as they are shown, and their unrounded values."""
        cells = [text and one_line(text) for text in texts]
        self.cells += len(cells)
        at_most(MAX_ROWS, len(self.rows) + 1, "rows in a sheet")
        at_most(MAX_CELLS, self.cells, "cells")
        while cells and not cells[-1]:
            cells.pop()
        at_most(MAX_COLUMNS, len(cells), "columns")
        exact = [value or text for text, value in zip(cells, values, strict=False)]
        self.rows.append(Row(cells, [] if exact == cells else exact, self._place(len(cells))))

    def _place(self, width: int) -> str:
        number = len(self.rows) + 1
        if not self.name or not width:
            return f"row {number}"
        return f"{self.name}, row {number}, A{number}:{column_letters(width - 1)}{number}"

    def blocks(self) -> list[Block]:
        """Return its tables, each under its title."""
        merge_cells(self.rows, self.merges)
        return [block for rows in _tables(self.rows) for block in _titled(rows)]


def workbook_blocks(sheets: Sequence[Sheet]) -> list[Block]:
    """Return the blocks of several sheets, each under its name."""
    blocks = []
    for sheet in sheets:
        own = sheet.blocks()
        if own and len(sheets) > 1:
            blocks.append(Block("heading", sheet.name, 1))
        blocks += own
    return blocks


def hidden_note(names: Sequence[str]) -> list[str]:
    """Word the note on sheets that were left out."""
    return [f"hidden sheets were left out: {', '.join(names)}"] if names else []


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Part a sheet where an empty row is followed by another header."""
    table: list[Row] = []
    for at, row in enumerate(rows):
        if not row.filled:
            continue
        if table and not rows[at - 1].filled and _starts_anew(table, rows[at : at + _LOOKED_AHEAD]):
            yield table
            table = []
        table.append(row)
    if table:
        yield table


def _starts_anew(table: list[Row], following: list[Row]) -> bool:
    earlier = [row for row in table[-_LOOKED_AHEAD:] if row.filled > 1]
    later = [row for row in following if row.filled > 1]
    if len(earlier) < 2 or len(later) < 2:
        return False
    header, first = later[0].cells, later[1].cells
    if not all(map(is_name, header)):
        return False
    had_figures = not all(map(is_name, earlier[-1].cells))
    names_figures = [name for name, cell in zip(header, first, strict=False) if name and not is_name(cell)]
    is_another_shape = len(header) != len(earlier[-1].cells) and following[0].filled == 1
    return bool(had_figures and names_figures and all(map(_is_wordy, names_figures))) or is_another_shape


def _is_wordy(cell: str) -> bool:
    """A dash or n/a stands for a missing figure, and names no column."""
    return any(map(str.isalnum, cell)) and cell.lower() not in ("n/a", "na", "null")


def _titled(rows: list[Row]) -> list[Block]:
    start = header_position(rows)
    above = [text_block(row) for row in rows[:start]]
    title = " ".join(block.text for block in above)
    if 0 < len(title) <= _LONGEST_TITLE:
        above = [Block("heading", title, 2)]
    return [*above, *table_blocks(rows[start:])]


def _delimiter(source: str) -> str:
    try:
        from clevercsv import Sniffer  # the standard library's gives up on a title above the table
    except ImportError:
        advice = f"begin the file with a line such as sep=, because to tell the delimiter {no_wheel('clevercsv')}"
        raise UnreadableError("unsupported", advice) from None

    dialect = Sniffer().sniff(source[:_SNIFFED], delimiters=_DELIMITERS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def read_csv(source: str, url: str) -> Document:
    """Read a table whose cells are parted by commas, semicolons, tabs or bars."""
    hint = _EXCEL_HINT.match(source)
    body = source[hint.end() :] if hint else source
    delimiter = hint[1] if hint else _delimiter(body)
    rows = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    sheet = Sheet()
    try:
        for row in rows:
            sheet.add(row)
    except csv.Error as error:
        raise UnreadableError("corrupt", f"line {rows.line_num}: {error}; is a quote left open?") from error
    return Document(url, "", sheet.blocks())
