"""An HTML table as rows in which every cell stands in its column."""

from typing import NamedTuple

from evidencekit.core.text import has_digit, printable
from evidencekit.documents.html_text import Element, text_of
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block

_LONGEST_SPAN = 50


def table_rows(table: Element) -> list[Block]:
    """Return the rows of a data table; nothing for a table that only lays out the page."""
    rows = _data_rows(table)
    if not rows:
        return []
    for inner in table.iterdescendants("p", "div", "li", "pre", "dt", "dd"):
        inner.tail = " " + printable(inner.tail or "")
    grid = _Grid()
    columns: tuple[str, ...] = ()
    blocks = []
    for number, row in enumerate(rows):
        texts = [text_of(cell) for cell in row]
        cells = grid.place(number, row, texts)
        if _is_header(row, texts, is_first=number == 0):
            columns = cells
        blocks.append(Block("row", "\t".join(texts), cells=cells, columns=columns))
    return blocks


def _data_rows(table: Element) -> list[list[Element]]:
    if next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
        return []
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    rows = [row for row in rows if row]
    wide = [row for row in rows if len(row) > 1]
    if len(rows) < 2 or len(wide) < len(rows) / 2:
        return []
    is_note_with_icon = any(cell.get("rowspan") and cell.find("img") is not None for cell in rows[0])
    return [] if is_note_with_icon else rows


def _is_header(row: list[Element], texts: list[str], is_first: bool) -> bool:
    if len(row) < 2:
        return False
    if all(cell.tag == "th" for cell in row) or row[0].xpath("../parent::thead"):
        return True
    all_names = all(text and not has_digit(text) for text in texts)
    return is_first and len(texts) > 2 and all_names


class _Above(NamedTuple):
    last_row: int
    text: str


class _Grid:
    """Remembers the cells that reach down into later rows."""

    def __init__(self) -> None:
        self._above: dict[int, _Above] = {}

    def place(self, number: int, row: list[Element], texts: list[str]) -> tuple[str, ...]:
        cells: list[str] = []
        for cell, text in zip(row, texts, strict=True):
            while (above := self._above.get(len(cells))) and above.last_row >= number:
                cells.append(above.text)
            for offset in range(_span(cell, "colspan")):
                self._above[len(cells)] = _Above(number + _span(cell, "rowspan") - 1, text)
                repeated = offset == 0 or cell.tag == "th"
                cells.append(text if repeated else "")
            at_most(MAX_COLUMNS, len(cells), "columns in a table")
        at_most(MAX_CELLS, len(cells) * (number + 1), "cells in a table")
        return tuple(cells)


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "1")
    if not value.isdecimal() or len(value) > 5:
        return 1
    return min(int(value), _LONGEST_SPAN)
