"""A database as repositories see it: queries, transactions and named locks, whatever engine is behind them."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, Select, TableClause, event, inspect, text

from evidencekit.core.locks import Lock
from evidencekit.core.outcomes import UsageError
from evidencekit.core.ownership import OPERATOR, confine

_STREAMED_ROWS = 200  # at a time


class Database(ABC):
    """An adapter supplies the engine, says how a write begins, and provides locks.

    It acts for one owner, at first the operator: of an owned table it shows and changes only that owner's rows.
    """

    is_shared = False  # whether several machines can use it
    schema: str | None = None
    conninfo = ""  # of a shared one: how libraries with connections of their own reach it

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.owner = OPERATOR
        self._thread = threading.local()
        event.listen(engine, "before_execute", confine, retval=True)

    def acting_for(self, owner: str) -> Self:
        """Return the same database, with the same connections, as another owner sees it."""
        view = copy.copy(self)
        view.owner = owner
        return view

    @abstractmethod
    def lock(self, name: str) -> Lock:
        """Return the lock of this name, which every process that uses this database shares."""

    def lease(self, name: str) -> Lock:
        """Return the same lock, for work that must stop if it is lost. On one machine, a holder never loses one."""
        return self.lock(name)

    @abstractmethod
    def with_words(self, table: TableClause, beginnings: Sequence[str]) -> Select[Any]:
        """Select the ids of the rows whose indexed `words` have all these beginnings, each of letters and digits."""

    @abstractmethod
    def continue_numbering(self, table: TableClause) -> None:
        """After rows were copied in with their ids, make new ones follow them."""

    @abstractmethod
    def check(self) -> None:
        """Read all of it, and raise `DamagedError` if it is not whole."""

    @abstractmethod
    def take_time(self) -> None:
        """Let the open transaction pause for as long as it needs, as a backup's or a restore's must."""

    @abstractmethod
    def _begin_writing(self, connection: Connection) -> None: ...

    @abstractmethod
    def _begin_reading(self, connection: Connection) -> None: ...

    @property
    def _transaction(self) -> Connection | None:
        return getattr(self._thread, "transaction", None)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a transaction, or join the one that this thread has open."""
        if self._transaction is not None:
            with self._using(self._transaction) as connection:
                yield connection
            return
        with self.engine.begin() as connection, self._using(connection):
            self._begin_writing(connection)
            yield connection

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Let this thread read one moment's state, whatever others write meanwhile."""
        with self.engine.begin() as connection, self._using(connection):
            self._begin_reading(connection)
            self.take_time()
            yield

    @contextmanager
    def _using(self, connection: Connection) -> Iterator[Connection]:
        outer = self._transaction
        outer_owner = connection.get_execution_options().get("owner", OPERATOR)
        self._thread.transaction = connection.execution_options(owner=self.owner)
        try:
            yield connection
        finally:
            connection.execution_options(owner=outer_owner)
            self._thread.transaction = outer

    def rows(self, query: Any) -> list[Any]:
        """Return all that a query selects."""
        options = {"owner": self.owner}
        if self._transaction is not None:
            return list(self._transaction.execute(query, execution_options=options))
        with self.engine.connect() as connection:
            return list(connection.execute(query, execution_options=options))

    def stream(self, query: Any) -> Iterator[Any]:
        """Yield a query's rows, without holding them all. It needs `write` or `held_still` around it."""
        with self.write() as db:
            result = db.execute(query, execution_options={"yield_per": _STREAMED_ROWS})
        yield from result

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

    def revision(self) -> str:
        """Return the number of the last revision that was applied."""
        return str(self.rows(text("SELECT version_num FROM alembic_version"))[0][0])

    def migrate(self, versions: Path, name: str) -> None:
        """Apply the Alembic revisions in `versions` that are still missing. Each is a file rNNNN_what.py."""
        known = sorted(file.name[1:5] for file in versions.glob("r[0-9]*.py"))
        with self.write() as connection:
            is_new = not inspect(connection).has_table("alembic_version", self.schema)
            current = None if is_new else self.revision()
            if current is not None and current not in known:
                raise UsageError(f"{name} was written by a newer release; upgrade this program to open it")
            if current != known[-1]:
                _upgrade(connection, versions, self.schema)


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

    def lease(self, name: str) -> Lock:
        """Return such a lock, whose holder can write no more if it is lost."""
        return self.database.lease(name)

    def close(self) -> None:
        """Let go of the storage."""
        self.database.close()


def _upgrade(connection: Connection, versions: Path, schema: str | None) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(versions.parent, version_locations=[versions])
    options = {"fn": lambda revision, _: scripts._upgrade_revs("head", revision), "script": scripts}
    context = MigrationContext.configure(connection, opts={**options, "version_table_schema": schema})
    with Operations.context(context):
        context.run_migrations()
