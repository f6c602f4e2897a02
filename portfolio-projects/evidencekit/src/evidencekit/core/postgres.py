"""The PostgreSQL adapter: one schema for each product, which any number of machines share."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, Select, TableClause, create_engine, func, literal_column, select, text
from sqlalchemy.exc import OperationalError, ProgrammingError

from evidencekit.core.database import Database
from evidencekit.core.locks import Lock
from evidencekit.core.outcomes import UsageError
from evidencekit.core.postgres_locks import AdvisoryLock, LockSession, key_of, require_leases
from evidencekit.core.text import one_line

_KEPT_CONNECTIONS = 3
_FURTHER_CONNECTIONS = 5  # while it is busy. docs/team.md says what that means for many workers
_CONNECTING = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
_FROZEN_WRITER = "60s"  # after which the server ends its transaction, so that others can write


class PostgresDatabase(Database):
    """Connects to `url`, and migrates its `schema` by the revisions in `versions` if it is behind."""

    is_shared = True
    schema: str

    def __init__(self, url: str, schema: str, versions: Path) -> None:
        self.schema = schema
        self.conninfo = _conninfo(url, schema)
        engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_size=_KEPT_CONNECTIONS,
            max_overflow=_FURTHER_CONNECTIONS,
            pool_pre_ping=True,
            hide_parameters=True,
        )
        super().__init__(engine)
        self._turns: dict[str, threading.Lock] = {}
        self._session = LockSession(self.conninfo)
        try:
            self._prepare(versions)
        except (OperationalError, ProgrammingError, psycopg.NotSupportedError) as error:
            self.close()
            cause = one_line(str(getattr(error, "orig", error)))
            raise UsageError(f"the database at DATABASE_URL cannot be used: {cause}") from None

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self.conninfo)
        connection.adapters.register_dumper(str, _WithoutNul)
        return connection

    def _prepare(self, versions: Path) -> None:
        with self.write() as db:
            if db.scalar(select(func.to_regnamespace(self.schema))) is None:
                db.execute(text(f"CREATE SCHEMA {self.schema}"))
            self.migrate(versions, "the database at DATABASE_URL")

    def lock(self, name: str) -> Lock:
        """Return an advisory lock, which the server frees when its holder dies or falls silent."""
        return AdvisoryLock(self._session, key_of(self.schema, "lock", name), is_lease=False)

    def lease(self, name: str) -> Lock:
        """Return the same lock, whose holder can write no more once it has lost it."""
        return AdvisoryLock(self._session, key_of(self.schema, "lock", name), is_lease=True)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """An owner's writers wait here and not on a connection, or one owner could use up the pool."""
        turn = nullcontext() if self._transaction else self._turns.setdefault(self.owner, threading.Lock())
        with turn, super().write() as connection:
            yield connection

    def _begin_writing(self, connection: Connection) -> None:
        # One owner's writes take turns, as all do in SQLite, so that a repository can look and then write.
        turn = key_of(self.schema, "write", self.owner)
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(%s)", (turn,))
        require_leases(connection)

    def _begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    def with_words(self, table: TableClause, beginnings: Sequence[str]) -> Select[Any]:
        """Search the table's `search` column, which has a GIN index."""
        query = " & ".join(f"'{word}':*" for word in beginnings)
        matches = text("search @@ CAST(:beginnings AS tsquery)").bindparams(beginnings=query)
        # Left to choose, the planner walks the table from its end, which for a rare word is all of it.
        found = select(table.c.id).where(matches).cte("found").prefix_with("MATERIALIZED")
        return select(found.c.id)

    def continue_numbering(self, table: TableClause) -> None:
        """Move the table's sequence, if it has one, past its highest id."""
        with self.write() as db:
            if sequence := db.scalar(select(func.pg_get_serial_sequence(table.name, "id"))):
                highest = select(func.max(literal_column("id"))).select_from(text(table.name)).scalar_subquery()
                db.execute(select(func.setval(sequence, highest)))

    def take_time(self) -> None:
        """Lift the limit that guards against frozen writers."""
        self.change(text("SET LOCAL idle_in_transaction_session_timeout = 0"))

    def check(self) -> None:
        """The server looks after its own files."""

    def close(self) -> None:
        """Close every connection, which frees every lock."""
        self._session.close()
        super().close()


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold a NUL."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


def _conninfo(url: str, schema: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # its text can show the password
        raise UsageError("bad setting: DATABASE_URL should look like postgresql://USER:PASSWORD@HOST/NAME") from None
    ours = f"-c search_path={schema},public -c idle_in_transaction_session_timeout={_FROZEN_WRITER}"
    options = f"{given.get('options', '')} {ours}"
    return make_conninfo("", **{**_CONNECTING, **given, "options": options, "client_encoding": "utf8"})
