"""Locks between machines. One connection holds all of a process's, so they end with the process.

They also end when the database restarts, though their holder lives on and another may take its place.
A lease is a lock that is safe even then: each of its holder's writes first checks that it is still held.
"""

import hashlib
import secrets
import threading
import time
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import psycopg
from sqlalchemy import Connection

from evidencekit.core.locks import Lock, LockTakenError

_SILENCE = "30s"  # after which the server takes a holder for dead: a frozen process, or a machine that is cut off
_PING_SECONDS = 3
_POLL_SECONDS = 0.02
_leased: ContextVar[tuple[int, ...]] = ContextVar("leased", default=())  # the `presence` behind each lease


def key_of(*names: str) -> int:
    """Return the 64-bit number that stands for a lock's name."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:8], signed=True)


def require_leases(transaction: Connection) -> None:
    """Raise unless every lease that the running task has taken is still held."""
    for presence in set(_leased.get()):
        if transaction.exec_driver_sql("SELECT pg_try_advisory_xact_lock_shared(%s)", (presence,)).scalar():
            raise psycopg.OperationalError("this process lost its lock, so another may have taken its work over")


class LockSession:
    """The connection that holds the locks. It holds one more, `presence`, by which its own end can be seen."""

    def __init__(self, conninfo: str) -> None:
        self._conninfo = conninfo
        self._turn = threading.RLock()
        self._connection: psycopg.Connection[Any] | None = None
        self._closed = threading.Event()
        self._presence = 0
        self._held: set[int] = set()  # the server would grant these to this connection again

    def take(self, key: int) -> int | None:
        """Take a lock, and return the presence that holds it; None if it is taken."""
        with self._turn:
            if key in self._held or not self._ask("SELECT pg_try_advisory_lock(%s)", key):
                return None
            self._held.add(key)
            return self._presence

    def free(self, key: int, presence: int) -> None:
        """Free a lock, unless it went with an earlier connection."""
        with self._turn, suppress(psycopg.OperationalError):
            if self._connection and presence == self._presence:
                self._held.discard(key)
                self._connection.execute("SELECT pg_advisory_unlock(%s)", [key])

    def is_held(self, key: int) -> bool:
        """Say whether anyone holds a lock. Those who only look share it, so none mistakes another for the holder."""
        with self._turn:
            return key in self._held or not self._ask("SELECT pg_try_advisory_xact_lock_shared(%s)", key)

    def close(self) -> None:
        """Free every lock."""
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None
            self._closed.set()
            self._held.clear()

    def _ask(self, sql: str, key: int) -> bool:
        if self._connection:
            with suppress(psycopg.OperationalError):
                return bool(self._connection.execute(sql, [key]).fetchall()[0][0])
        return bool(self._reconnect().execute(sql, [key]).fetchall()[0][0])

    def _reconnect(self) -> psycopg.Connection[Any]:
        self.close()
        connection = psycopg.connect(self._conninfo, autocommit=True)
        self._presence = key_of(secrets.token_hex())
        connection.execute(f"SET idle_session_timeout = '{_SILENCE}'")
        connection.execute("SELECT pg_advisory_lock(%s)", [self._presence])
        self._connection = connection
        self._closed = threading.Event()
        threading.Thread(target=self._keep_alive, args=[connection, self._closed], daemon=True).start()
        return connection

    def _keep_alive(self, connection: psycopg.Connection[Any], closed: threading.Event) -> None:
        with suppress(psycopg.OperationalError):
            while not closed.wait(_PING_SECONDS):
                connection.execute("SELECT 1")
        with self._turn:
            if self._connection is connection:
                self.close()


@dataclass(frozen=True)
class AdvisoryLock(Lock):
    """One named lock in PostgreSQL."""

    session: LockSession
    key: int
    is_lease: bool

    def holding(self, wait: float = 0) -> AbstractContextManager[object]:
        """Take the lock."""
        deadline = time.monotonic() + wait
        while (presence := self.session.take(self.key)) is None:
            if time.monotonic() >= deadline:
                raise LockTakenError
            time.sleep(_POLL_SECONDS)
        return _Holding(self, presence)

    def is_held(self) -> bool:
        """Ask the server."""
        return self.session.is_held(self.key)


@dataclass
class _Holding(AbstractContextManager[object]):
    lock: AdvisoryLock
    presence: int

    def __enter__(self) -> None:
        self._leased_before = _leased.get()
        if self.lock.is_lease:
            _leased.set((*self._leased_before, self.presence))

    def __exit__(self, *_: object) -> None:
        _leased.set(self._leased_before)
        self.lock.session.free(self.lock.key, self.presence)
