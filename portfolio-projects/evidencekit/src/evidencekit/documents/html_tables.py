"""An HTML table as rows in which every cell stands in its column."""

from evidencekit.core.text import printable
from evidencekit.documents.grid import Merge, Row, merge_cells, table_blocks
from evidencekit.documents.html_text import Element, text_of
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import Block

NUMBERED = "data-number"  # on a table that was made from an office file's: which of them it is
_WIDEST_SPAN = 50
_LONGEST_SPAN = 1000


def table_rows(table: Element) -> list[Block]:
    """Return the rows of a data table; nothing for a table that only lays out the page."""
    elements = _data_rows(table)
    if not elements:
        return []
    for inner in table.iterdescendants("p", "div", "li", "pre", "dt", "dd", "h4", "h5", "h6"):
        inner.tail = " " + printable(inner.tail or "")
    rows = _placed(elements)
    if number := table.get(NUMBERED):
        for at, row in enumerate(rows, 1):
            row.location = f"table {number}, row {at}"
    return table_blocks(rows, expects_header=bool(number))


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


def _placed(elements: list[list[Element]]) -> list[Row]:
    rows = []
    merges = []
    taken_until: dict[int, int] = {}  # for each column, the last row that a cell above reaches
    for number, row in enumerate(elements):
        cells: list[str] = []
        for cell in row:
            while taken_until.get(len(cells), -1) >= number:
                cells.append("")
            across, down = _span(cell, "colspan", _WIDEST_SPAN), _span(cell, "rowspan", _LONGEST_SPAN)
            merge = Merge(number, len(cells), number + down - 1, len(cells) + across - 1)
            if across > 1 or down > 1:
                merges.append(merge)
                taken_until |= dict.fromkeys(range(merge.left, merge.right + 1), merge.bottom)
            cells += [text_of(cell), *[""] * (across - 1)]
            at_most(MAX_COLUMNS, len(cells), "columns in a table")
        at_most(MAX_CELLS, len(cells) * (number + 1), "cells in a table")
        rows.append(Row(cells, is_header=_is_header(row)))
    merge_cells(rows, merges)
    return rows


def _is_header(row: list[Element]) -> bool:
    if row[0].xpath("../parent::tfoot"):
        return False
    return all(cell.tag == "th" for cell in row) or bool(row[0].xpath("../parent::thead"))


def _span(cell: Element, name: str, longest: int) -> int:
    value = cell.get(name, "1")
    if not value.isdecimal() or len(value) > 5:
        return 1
    return max(1, min(int(value), longest))
