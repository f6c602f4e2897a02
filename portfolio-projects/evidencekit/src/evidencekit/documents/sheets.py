"""CSV and XLSX. One table gives the same rows however it was saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any

from evidencekit.documents.archive import check_archive
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.outcomes import UnreadableError
from evidencekit.text import printable, squeeze

MAX_ROWS = 200_000
_FIGURE = re.compile(r"[-+$€£¥]?\d[\d.,/: -]*%?")


def _table(rows: Iterable[Iterable[str]], sheet: str = "") -> list[Block]:
    numbered, total = [], 0
    for number, row in enumerate(rows, 1):
        at_most(MAX_ROWS, number, "rows")
        cells = [cell and squeeze(printable(cell)) for cell in row]
        at_most(MAX_CELLS, total := total + len(cells), "cells")
        while cells and not cells[-1]:
            cells.pop()
        at_most(MAX_COLUMNS, len(cells), "columns")
        if cells:
            numbered.append((number, cells))
    filled = [sum(map(bool, cells)) for _, cells in numbered]
    widest = max(filled[:50], default=0)
    # Titles and notes above a table fill fewer cells than its header does.
    head = next((at for at, count in enumerate(filled) if count >= min(widest, max(2, 0.7 * widest))), 0)
    title = " ".join(cell for _, cells in numbered[:head] for cell in cells if cell)
    blocks = [Block("heading", title, 2)] if title else []
    columns = tuple(numbered[head][1]) if numbered else ()
    if any(_FIGURE.fullmatch(name) and not re.match(r"(19|20)\d\d\b", name) for name in columns):
        columns = ()
    for number, cells in numbered[head:]:
        place = f"{sheet}, row {number}" if sheet else f"row {number}"
        blocks.append(Block("row", "\t".join(cells), cells=tuple(cells), columns=columns, location=place))
    return blocks


def _delimiter(source: str) -> str:
    """The one that cuts the most rows into the same number of cells. A comma, being also in numbers, loses a tie."""

    def regularity(mark: str) -> int:
        try:
            widths = Counter(
                len(row)
                for row in csv.reader(io.StringIO(source[:100_000]), delimiter=mark, skipinitialspace=True)
                if len(row) > 1
            )
        except csv.Error:
            return 0
        return max(widths.values(), default=0)

    return max("\t;|,", key=regularity) if any(map(regularity, "\t;|,")) else ","


def read_csv(source: str, url: str) -> Document:
    hint = re.match(r'"?sep=(.)"?\n', source)  # Excel's own way of saying
    body = source[hint.end() :] if hint else source
    rows = csv.reader(io.StringIO(body), delimiter=hint[1] if hint else _delimiter(body), skipinitialspace=True)
    try:
        return Document(url, "", _table(rows))
    except csv.Error as error:
        raise UnreadableError("corrupt", f"line {rows.line_num}: {error}; is a quote left open?") from error


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, int | float) and not isinstance(value, bool):
        percent = "%" in (cell.number_format or "")
        return f"{value * 100:.12g}%" if percent else f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if value is None else str(value)


def read_xlsx(data: bytes, url: str) -> Document:
    check_archive(data, "openpyxl")
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    blocks: list[Block] = []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # many writers record them wrongly
        name = printable(sheet.title)
        rows = _table((map(_shown, row) for row in sheet.iter_rows()), name)
        blocks += [Block("heading", name, 1), *rows] if rows and len(book.worksheets) > 1 else rows
    book.close()
    return Document(url, "", blocks)
