"""CSV and XLSX. One table gives the same rows however it was saved."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any, NamedTuple

from evidencekit.core.outcomes import UnreadableError, no_wheel
from evidencekit.core.text import one_line, printable
from evidencekit.documents.archive import check_archive
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.language.dates import is_year

MAX_ROWS = 200_000
_HEADER_FILL = 0.7  # of the widest row's cells; titles and notes above a table fill fewer
_TOP_ROWS = 50
_SNIFFED = 20_000  # characters
_DELIMITERS = [",", ";", "\t", "|"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_FIGURE = re.compile(r"[-+$€£¥]?\d[\d.,/: -]*%?")


class _Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len([cell for cell in self.cells if cell])


def _table(rows: Iterable[Iterable[str]], sheet: str = "") -> list[Block]:
    kept = _rows_with_text(rows)
    if not kept:
        return []
    header = _header_position(kept)
    title = " ".join(cell for row in kept[:header] for cell in row.cells if cell)
    blocks = [Block("heading", title, 2)] if title else []
    columns = tuple(kept[header].cells)
    if any(_FIGURE.fullmatch(name) and not _is_period(name) for name in columns):
        columns = ()  # a first row with figures in it is data, not a header
    for row in kept[header:]:
        place = f"{sheet}, row {row.number}" if sheet else f"row {row.number}"
        blocks.append(Block("row", "\t".join(row.cells), cells=tuple(row.cells), columns=columns, location=place))
    return blocks


def _is_period(name: str) -> bool:
    return is_year(name[:4]) and not name[4:5].isdigit()


def _rows_with_text(rows: Iterable[Iterable[str]]) -> list[_Row]:
    kept = []
    total = 0
    for number, row in enumerate(rows, 1):
        at_most(MAX_ROWS, number, "rows")
        cells = [cell and one_line(cell) for cell in row]
        total += len(cells)
        at_most(MAX_CELLS, total, "cells")
        while cells and not cells[-1]:
            cells.pop()
        at_most(MAX_COLUMNS, len(cells), "columns")
        if cells:
            kept.append(_Row(number, cells))
    return kept


def _header_position(rows: list[_Row]) -> int:
    widest = max(row.filled for row in rows[:_TOP_ROWS])
    needed = min(widest, max(2, _HEADER_FILL * widest))
    return next(at for at, row in enumerate(rows) if row.filled >= needed)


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
    try:
        return Document(url, "", _table(rows))
    except csv.Error as error:
        raise UnreadableError("corrupt", f"line {rows.line_num}: {error}; is a quote left open?") from error


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and "%" in (cell.number_format or ""):
        return f"{value * 100:.12g}%"
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value)


def read_xlsx(data: bytes, url: str) -> Document:
    """Read every visible sheet, with the values that its formulas last had."""
    check_archive(data, "openpyxl")
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    blocks: list[Block] = []
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # many writers record them wrongly
        name = printable(sheet.title)
        rows = _table((map(_shown, row) for row in sheet.iter_rows()), name)
        if rows and len(book.worksheets) > 1:
            blocks.append(Block("heading", name, 1))
        blocks += rows
    book.close()
    return Document(url, "", blocks)
