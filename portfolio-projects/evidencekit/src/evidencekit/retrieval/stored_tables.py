"""The part of a passage index that holds whole tables, for questions that are computed."""

import json
import sqlite3
import zlib
from itertools import islice
from typing import NamedTuple

from evidencekit.documents.formats import file_name
from evidencekit.documents.grid import is_name
from evidencekit.documents.model import Document
from evidencekit.documents.tables import Table, TableRow, tables_of
from evidencekit.language.terms import terms

_SEARCHED_CELLS = 2000  # of each column


class PackedTable(NamedTuple):
    """A table as it is stored, and the terms that find it."""

    data: bytes
    names: str
    cells: str


def packed_tables(document: Document) -> list[PackedTable]:
    """Prepare a document's tables for storing."""
    packed = []
    for table in tables_of(document):
        data = json.dumps([table.title, table.columns, table.rows], ensure_ascii=False).encode("utf-8", "replace")
        names = terms(" ".join([file_name(document.url), table.title, table.rows[0].location, *table.columns]))
        cells = {cell for row in islice(table.rows, _SEARCHED_CELLS) for cell in row.cells}
        codes = [cell.lower() for cell in cells if cell.isupper() and cell.isalpha()]  # IT and OR are stop words
        words = dict.fromkeys(terms(" ".join(sorted(filter(is_name, cells)))) + sorted(codes))
        packed.append(PackedTable(zlib.compress(data, 1), " ".join(names), " ".join(words)))
    return packed


def unpacked_table(data: bytes) -> Table:
    """Read a stored table."""
    title, columns, rows = json.loads(zlib.decompress(data))
    return Table(title, tuple(columns), [TableRow(*row) for row in rows])


def add_tables(db: sqlite3.Connection, owner: int | None, tables: list[PackedTable]) -> None:
    """Store a document's tables."""
    for data, names, cells in tables:
        number = db.execute("INSERT INTO whole_tables VALUES (NULL, ?, ?)", (owner, data)).lastrowid
        db.execute("INSERT INTO table_words (rowid, names, cells) VALUES (?, ?, ?)", (number, names, cells))


def delete_tables(db: sqlite3.Connection, owner: int) -> None:
    """Drop a document's tables."""
    gone = db.execute("DELETE FROM whole_tables WHERE document = ? RETURNING id", (owner,)).fetchall()
    db.executemany("DELETE FROM table_words WHERE rowid = ?", gone)
