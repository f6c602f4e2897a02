"""DOCX. It has no fixed pages, so a citation gives the heading, or the table and row."""

import io
import re
import zipfile

from evidencekit.documents.archive import check_archive
from evidencekit.documents.limits import MAX_COLUMNS, MAX_WORD_TAGS, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.text import printable, squeeze


def _tidy(text: str) -> str:
    return squeeze(printable(text))


def _check_tags(data: bytes) -> None:
    archive, tags = zipfile.ZipFile(io.BytesIO(data)), 0
    for name in (name for name in archive.namelist() if name.endswith((".xml", ".rels"))):
        with archive.open(name) as member:
            while chunk := member.read(2**20):
                at_most(MAX_WORD_TAGS, tags := tags + chunk.count(b"<"), "tags")


def read_docx(data: bytes, url: str) -> Document:
    check_archive(data, "docx")
    _check_tags(data)
    import docx
    from docx.table import Table

    source = docx.Document(io.BytesIO(data))
    blocks: list[Block] = []
    tables = 0
    for part in source.iter_inner_content():
        if isinstance(part, Table):
            tables += 1
            for row in part.rows:
                at_most(MAX_COLUMNS, row.grid_cols_before + sum(cell.grid_span for cell in row._tr.tc_lst), "columns")
            rows = [("",) * row.grid_cols_before + tuple(_tidy(cell.text) for cell in row.cells) for row in part.rows]
            for number, cells in enumerate(rows, 1):
                columns = rows[0] if len(rows) > 1 else ()
                blocks.append(
                    Block(
                        "row", "\t".join(cells), cells=cells, columns=columns, location=f"table {tables}, row {number}"
                    )
                )
            continue
        style = (part.style.name or "") if part.style else ""
        text = _tidy("".join(run.text for run in part._p.xpath(".//w:r")))  # with tracked insertions and fields
        if heading := re.fullmatch(r"(?:Heading|标题) ?([1-6])|Title", style):
            blocks.append(Block("heading", text, int(heading[1] or 1)))
        else:
            blocks.append(Block("text", text, item=style.startswith("List")))
    blocks = [block for block in blocks if block.text.strip()]
    return Document(url, next((block.text for block in blocks[:1] if block.kind == "heading"), ""), blocks)
