"""The SQLite adapter: one file that several processes share, with lock files beside it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock
from sqlalchemy import URL, Connection, Select, TableClause, column, create_engine, event, select, text

from evidencekit.core.database import Database
from evidencekit.core.locks import FileLock, Lock
from evidencekit.core.outcomes import DamagedError, is_damage
from evidencekit.core.text import one_line

_BUSY_SECONDS = 60  # how long a writer waits for another


class SqliteDatabase(Database):
    """Opens the file at `path`, and migrates it by the revisions in `versions` if it is behind."""

    def __init__(self, path: Path, versions: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(engine, "connect", _use_wal)
        event.listen(engine, "handle_error", lambda context: _name_damage(context.original_exception, path))
        super().__init__(engine)
        self._path = path
        self._locks = path.parent / "locks"
        # Switching a new file to WAL does not wait for other processes, so they take turns here.
        with filelock.FileLock(path.with_suffix(".lock")):
            try:
                self.migrate(versions, str(path))
            finally:
                engine.dispose()
        # Only now: a revision alters a table by making it anew, and dropping the old one would cascade.
        event.listen(engine, "connect", _check_foreign_keys)

    def lock(self, name: str) -> Lock:
        """Return a lock that is a file beside the database."""
        return FileLock(self._locks / f"{name}.lock")

    def _begin_writing(self, connection: Connection) -> None:
        # Take the write lock at once: a reader that later turns writer fails instead of waiting.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def with_words(self, table: TableClause, beginnings: Sequence[str]) -> Select[Any]:
        """Search the FTS5 table that stands beside the table."""
        name = f"{table.name}_search"
        search = TableClause(name, column("rowid"), column(name))
        query = " AND ".join(f'"{word}"*' for word in beginnings)
        return select(search.c.rowid).where(search.c[name].match(query))

    def continue_numbering(self, table: TableClause) -> None:
        """SQLite always goes on from the highest."""

    def take_time(self) -> None:
        """SQLite sets no limit."""

    def check(self) -> None:
        """Have SQLite read every page."""
        (verdict,) = self.rows(text("PRAGMA quick_check(1)"))[0]
        if verdict != "ok":
            raise _damaged(self._path, one_line(verdict))


def set_aside(path: Path) -> Path:
    """Rename a damaged database, with its log, so that a new one can take its place. Return its new name."""
    kept = path.with_name(f"{path.stem}.damaged-{int(time.time())}{path.suffix}")
    for ending in ("", "-wal", "-shm"):
        if Path(f"{path}{ending}").exists():
            Path(f"{path}{ending}").rename(f"{kept}{ending}")
    return kept


def _use_wal(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")


def _check_foreign_keys(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys=ON")


def _name_damage(error: BaseException, path: Path) -> None:
    if is_damage(error):
        raise _damaged(path, str(error))


def _damaged(path: Path, how: str) -> DamagedError:
    return DamagedError(
        f"{path} is damaged ({how}). `restore BACKUP` sets it aside and brings a backup back. "
        "With no backup, the sqlite3 shell's .recover can save what is left"
    )
