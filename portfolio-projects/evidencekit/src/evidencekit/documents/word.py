"""DOCX. It has no fixed pages, so a citation gives the heading, or the table and row."""

import io
import re
import zipfile
from typing import Any

from evidencekit.core.text import one_line
from evidencekit.documents.archive import check_archive
from evidencekit.documents.limits import MAX_COLUMNS, MAX_WORD_TAGS, at_most
from evidencekit.documents.model import Block, Document, first_heading

_HEADING_STYLE = re.compile(r"(?:Heading|标题) ?([1-6])|Title")


def read_docx(data: bytes, url: str) -> Document:
    """Read a Word file's paragraphs and tables, in order."""
    check_archive(data, "docx")
    _check_tags(data)
    import docx
    from docx.table import Table

    blocks: list[Block] = []
    tables = 0
    for part in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(part, Table):
            tables += 1
            blocks += _rows(part, tables)
        else:
            blocks.append(_paragraph(part))
    blocks = [block for block in blocks if block.text.strip()]
    return Document(url, first_heading(blocks[:1]), blocks)


def _check_tags(data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
    tags = 0
    for name in parts:
        with archive.open(name) as member:
            while chunk := member.read(2**20):
                tags += chunk.count(b"<")
                at_most(MAX_WORD_TAGS, tags, "tags")


def _paragraph(paragraph: Any) -> Block:
    style = (paragraph.style.name or "") if paragraph.style else ""
    runs = paragraph._p.xpath(".//w:r")  # unlike `runs`, with tracked insertions and fields
    text = one_line("".join(run.text for run in runs))
    if heading := _HEADING_STYLE.fullmatch(style):
        return Block("heading", text, int(heading[1] or 1))
    return Block("text", text, item=style.startswith("List"))


def _rows(table: Any, table_number: int) -> list[Block]:
    for row in table.rows:  # before any cell is made, since a span is only a number
        width = row.grid_cols_before + sum(cell.grid_span for cell in row._tr.tc_lst)
        at_most(MAX_COLUMNS, width, "columns")
    rows = [_cells(row) for row in table.rows]
    columns = rows[0] if len(rows) > 1 else ()
    return [
        Block("row", "\t".join(cells), cells=cells, columns=columns, location=f"table {table_number}, row {number}")
        for number, cells in enumerate(rows, 1)
    ]


def _cells(row: Any) -> tuple[str, ...]:
    skipped = [""] * row.grid_cols_before
    return (*skipped, *(one_line(cell.text) for cell in row.cells))
