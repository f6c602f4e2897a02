"""A database as repositories see it: queries, transactions and named locks, whatever engine is behind them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, inspect, text

from evidencekit.core.locks import Lock
from evidencekit.core.outcomes import UsageError


class Database(ABC):
    """An adapter supplies the engine, says how a write begins, and provides locks."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._thread = threading.local()

    @abstractmethod
    def lock(self, name: str) -> Lock:
        """Return the lock of this name, which every process that uses this database shares."""

    @abstractmethod
    def _begin_writing(self, connection: Connection) -> None: ...

    @property
    def _transaction(self) -> Connection | None:
        return getattr(self._thread, "transaction", None)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a transaction, or join the one that this thread has open."""
        if self._transaction is not None:
            yield self._transaction
            return
        with self.engine.begin() as connection:
            self._begin_writing(connection)
            self._thread.transaction = connection
            try:
                yield connection
            finally:
                self._thread.transaction = None

    def rows(self, query: Any) -> list[Any]:
        """Return all that a query selects."""
        if self._transaction is not None:
            return list(self._transaction.execute(query))
        with self.engine.connect() as connection:
            return list(connection.execute(query))

    def first(self, query: Any) -> Any:
        """Return a query's first row, or None."""
        rows = self.rows(query.limit(1))
        return rows[0] if rows else None

    def change(self, statement: Any) -> int:
        """Run one statement, and return how many rows it touched."""
        with self.write() as connection:
            return int(connection.execute(statement).rowcount)

    def close(self) -> None:
        """Close every connection."""
        self.engine.dispose()

    def migrate(self, versions: Path, name: str) -> None:
        """Apply the Alembic revisions in `versions` that are still missing. Each is a file rNNNN_what.py."""
        known = sorted(file.name[1:5] for file in versions.glob("r[0-9]*.py"))
        with self.write() as connection:
            current = _revision(connection)
            if current is not None and current not in known:
                raise UsageError(f"{name} was written by a newer release; upgrade this program to open it")
            if current != known[-1]:
                _upgrade(connection, versions)


class BaseUnitOfWork:
    """Holds a product's repositories. Inside `with uow:`, all that they write is kept together or not at all.

    Outside it, each call is a transaction of its own. A transaction belongs to one thread,
    so never `await` inside the block: run the whole of it with `asyncio.to_thread`.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self._thread = threading.local()

    def __enter__(self) -> Self:
        transaction = self.database.write()
        transaction.__enter__()
        self._open_transactions().append(transaction)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._open_transactions().pop().__exit__(*failure)

    def _open_transactions(self) -> list[AbstractContextManager[Connection]]:
        opened: list[AbstractContextManager[Connection]] = vars(self._thread).setdefault("opened", [])
        return opened

    def lock(self, name: str) -> Lock:
        """Return a lock that all processes on this storage share."""
        return self.database.lock(name)

    def close(self) -> None:
        """Let go of the storage."""
        self.database.close()


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _upgrade(connection: Connection, versions: Path) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(versions.parent, version_locations=[versions])
    options = {"fn": lambda revision, _: scripts._upgrade_revs("head", revision), "script": scripts}
    context = MigrationContext.configure(connection, opts=options)
    with Operations.context(context):
        context.run_migrations()
