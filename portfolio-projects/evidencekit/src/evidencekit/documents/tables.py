"""A document's tables, each whole: its title, the names of its columns, and its rows from every page."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evidencekit.core.text import clip
from evidencekit.documents.model import Block, Box, Document

_LONGEST_TITLE = 150  # characters; a longer paragraph above a table is prose


class TableRow(NamedTuple):
    """One row, and where it stands."""

    cells: tuple[str, ...]
    values: tuple[str, ...]  # see `Block.values`
    start: int  # in the snapshot
    end: int
    location: str = ""
    page: int | None = None
    box: Box | None = None


@dataclass
class Table:
    """A table whose columns have names. Its title often holds the units."""

    title: str
    columns: tuple[str, ...]
    rows: list[TableRow] = field(default_factory=list)


def tables_of(document: Document) -> list[Table]:
    """Return the tables that have a header. One that goes on under the same header, page after page, is one."""
    tables: list[Table] = []
    above: list[Block] = []  # the last heading, and the text since the last heading or row
    is_open = False
    for block, start in zip(document.blocks, document.layout[1], strict=True):
        if block.kind != "row":
            above = [block] if block.kind == "heading" else [*above[:1], *above[1:][-1:], block]
            is_open = is_open and _is_page_furniture(block, tables[-1])
            continue
        if not block.columns:
            is_open = False
            continue
        if not is_open or tables[-1].columns != block.columns:
            tables.append(Table(_title(above), block.columns))
        above = [each for each in above[:1] if each.kind == "heading"]
        is_open = True
        if not block.is_header_row:
            end = start + len(block.text)
            tables[-1].rows.append(
                TableRow(block.cells, block.values, start, end, block.location, block.page, block.box)
            )
    return [table for table in tables if table.rows]


def _is_page_furniture(block: Block, table: Table) -> bool:
    """A footnote, or "continued", may stand between two pages of one table."""
    is_at_an_edge = block.box is not None and (block.box[1] > 0.8 or block.box[3] < 0.2)
    return block.kind == "text" and is_at_an_edge and len(table.rows) > 5


def _title(above: list[Block]) -> str:
    texts = [block.text for block in above if block.kind != "code" and len(block.text) <= _LONGEST_TITLE]
    return clip(" · ".join(texts), 2 * _LONGEST_TITLE)
