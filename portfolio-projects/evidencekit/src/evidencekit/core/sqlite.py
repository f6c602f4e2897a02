"""The SQLite adapter: one file that several processes share, with lock files beside it."""

from pathlib import Path
from typing import Any

import filelock
from sqlalchemy import URL, Connection, create_engine, event

from evidencekit.core.database import Database
from evidencekit.core.locks import FileLock, Lock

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
        event.listen(engine, "connect", _configure)
        super().__init__(engine)
        self._locks = path.parent / "locks"
        # Switching a new file to WAL does not wait for other processes, so they take turns here.
        with filelock.FileLock(path.with_suffix(".lock")):
            self.migrate(versions, str(path))

    def lock(self, name: str) -> Lock:
        """Return a lock that is a file beside the database."""
        return FileLock(self._locks / f"{name}.lock")

    def _begin_writing(self, connection: Connection) -> None:
        # Take the write lock at once: a reader that later turns writer fails instead of waiting.
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _configure(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA foreign_keys=ON")
