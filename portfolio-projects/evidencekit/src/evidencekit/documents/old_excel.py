"""XLS, the workbooks from before 2007, by xlrd."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import xlrd

from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.text import one_line
from evidencekit.documents.excel import LOCAL_FORMATS, margin_blocks
from evidencekit.documents.grid import Merge
from evidencekit.documents.limits import MAX_COLUMNS, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.documents.number_formats import EPOCH_1900, EPOCH_1904, Shown, shown
from evidencekit.documents.sheets import Sheet, column_letters, hidden_note, workbook_blocks

# Records that xlrd passes over.
_MARGINS = (0x14, 0x15)
_OBJECT = 0x5D
_READ_OR_NO_TEXT = (0x14, 0x19)  # kinds of object: a filter's arrow, and a comment


def read_xls(data: bytes, url: str) -> Document:
    """Read every visible sheet of a workbook from before 2007."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError("encrypted", "it needs a password; save a copy without one") from error
        raise
    sheets: list[Sheet] = []
    comments = []
    for source in book.sheets():
        if source.visibility:
            continue
        at_most(MAX_COLUMNS, source.ncols, "columns")
        sheet = Sheet(one_line(source.name), cells=sheets[-1].cells if sheets else 0)
        sheet.merges = [Merge(top, left, below - 1, after - 1) for top, below, left, after in source.merged_cells]
        for row in source.get_rows():
            cells = [_old_cell(cell, book) for cell in row]
            sheet.add([cell.text for cell in cells], [cell.value for cell in cells])
        sheets.append(sheet)
        for (row, column), note in source.cell_note_map.items():
            place = f"comment on {sheet.name}, {column_letters(column)}{row + 1}"
            comments.append(Block("text", one_line(note.text), level=1, location=place))
    notes = hidden_note([one_line(sheet.name) for sheet in book.sheets() if sheet.visibility])
    records = list(_records(book.mem, book.base))
    if any(kind == _OBJECT and body[4] not in _READ_OR_NO_TEXT for kind, body in records):
        notes.append("text boxes, charts and pictures in it were not read; save it as XLSX")
    margins = [
        xlrd.biffh.unpack_unicode(body, 0) for kind, body in records if kind in _MARGINS and book.biff_version >= 80
    ]
    return Document(url, "", workbook_blocks(sheets) + comments + margin_blocks(margins), notes=notes)


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        if size > 4 and kind in (*_MARGINS, _OBJECT):
            yield kind, stream[position + 4 : position + 4 + size]
        position += 4 + size


def _old_cell(cell: Any, book: Any) -> Shown:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return Shown("TRUE" if cell.value else "FALSE", "")
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Shown(xlrd.error_text_from_code.get(cell.value, "#N/A"), "")
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return Shown(cell.value, "")
    key = book.xf_list[cell.xf_index].format_key
    code = LOCAL_FORMATS.get(key) or book.format_map[key].format_str or ""
    return shown(cell.value, code, EPOCH_1904 if book.datemode else EPOCH_1900)
