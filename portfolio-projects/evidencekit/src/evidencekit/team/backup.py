"""A backup is one zip file, the same from SQLite and from PostgreSQL, and it is restored to either.

manifest.json       the product, its revision, and each table's count of rows and checksum
tables/NAME.jsonl   a row a line
anything else       the product's own files
"""

import base64
import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import TableClause, insert, select

from evidencekit.core.database import Database
from evidencekit.core.outcomes import UsageError
from evidencekit.core.ownership import across_owners

Row = dict[str, Any]
_BATCH = 200  # rows
_BINARY = "base64:"  # begins the name of a column whose value is bytes
_CHECKSUM_RANGE = 2**128


class Tally(BaseModel):
    """A count of rows, and a checksum that does not depend on their order."""

    rows: int = 0
    checksum: int = 0

    def add(self, row: Row) -> None:
        """Count one row."""
        self.rows += 1
        self.checksum = (self.checksum + int.from_bytes(hashlib.sha256(_line(row)).digest())) % _CHECKSUM_RANGE


class Manifest(BaseModel):
    """What a backup holds."""

    product: str
    revision: str
    tables: dict[str, Tally] = {}
    facts: dict[str, str] = {}

    def counts(self) -> dict[str, int]:
        """Return how many rows each table has."""
        return {name: tally.rows for name, tally in self.tables.items()}


def tally_of(rows: Iterable[Row]) -> Tally:
    """Count rows."""
    tally = Tally()
    for row in rows:
        tally.add(row)
    return tally


def rows_of(database: Database, table: TableClause) -> Iterator[Row]:
    """Yield everyone's rows of a table."""
    return (row._asdict() for row in database.stream(select(across_owners(table))))


@dataclass
class Backup:
    """An open backup file."""

    archive: zipfile.ZipFile
    manifest: Manifest

    def write(self, name: str, rows: Iterable[Row]) -> None:
        """Add a table."""
        tally = self.manifest.tables[name] = Tally()
        with self.archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as stream:
            for row in rows:
                stream.write(_line(row))
                tally.add(row)

    def read(self, name: str) -> Iterator[Row]:
        """Yield a table's rows, and raise at their end if they are not those that were written."""
        tally = Tally()
        with self.archive.open(f"tables/{name}.jsonl") as stream:
            for row in map(_row, stream):
                tally.add(row)
                yield row
        if tally != self.manifest.tables[name]:
            raise UsageError(f"the backup's {name} do not match its manifest, so nothing was restored")

    def fill(self, database: Database, tables: Sequence[TableClause], edit: Callable[[Row], Row] = dict) -> None:
        """Copy tables into an empty database, and read each back to check it. Call it inside a transaction."""
        database.take_time()
        for table in tables:
            if database.first(select(across_owners(table))):
                raise UsageError(f"the database already holds {table.name}; restore into a new home or database")
        for table in tables:
            rows = map(edit, self.read(table.name))
            written = Tally()
            while batch := list(islice(rows, _BATCH)):
                with database.write() as db:
                    db.execute(insert(across_owners(table)), batch)
                for row in batch:
                    written.add(row)
            require_same(table.name, written, tally_of(rows_of(database, table)))
            if "id" in table.c:
                database.continue_numbering(table)


def require_same(name: str, written: Tally, read_back: Tally) -> None:
    """Raise `UsageError` unless a copy is whole."""
    if written != read_back:
        raise UsageError(f"the copy of {name} differs: {written.rows} were written, and {read_back.rows} read back")


@contextmanager
def writing(path: Path, product: str, database: Database) -> Iterator[Backup]:
    """Write a backup of one moment, while others go on working. Only its owner can read the file."""
    if path.exists():
        raise UsageError(f"{path} exists already, and is not overwritten")
    if not path.absolute().parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")
    with NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as draft:
        unfinished = Path(draft.name)
    try:
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive, database.held_still():
            backup = Backup(archive, Manifest(product=product, revision=database.revision()))
            yield backup
            archive.writestr("manifest.json", backup.manifest.model_dump_json(indent=1))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, product: str) -> Iterator[Backup]:
    """Open a backup."""
    if not path.is_file():
        raise UsageError(f"no such file: {path}")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read("manifest.json"))
            if manifest.product != product:
                raise UsageError(f"{path} is a backup of {manifest.product}, not of {product}")
            if archive.testzip():
                raise zipfile.BadZipFile
            yield Backup(archive, manifest)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError, json.JSONDecodeError):
        raise UsageError(f"{path} is not a backup, or is damaged") from None


def require_revision(backup: Backup, database: Database) -> None:
    """Raise `UsageError` if a later release wrote the backup."""
    if backup.manifest.revision > database.revision():
        raise UsageError("the backup was written by a newer release; upgrade this program to restore it")


def _line(row: Row) -> bytes:
    plain = {}
    for name, value in row.items():
        if isinstance(value, bytes):
            plain[_BINARY + name] = base64.b64encode(value).decode()
        else:
            plain[name] = value
    return json.dumps(dict(sorted(plain.items()))).encode() + b"\n"


def _row(line: bytes) -> Row:
    row = {}
    for name, value in json.loads(line).items():
        row[name.removeprefix(_BINARY)] = base64.b64decode(value) if name.startswith(_BINARY) else value
    return row
