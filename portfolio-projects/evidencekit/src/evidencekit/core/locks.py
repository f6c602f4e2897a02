"""Locks between processes. The system frees one when its holder dies, so none goes stale."""

import asyncio
import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path

import filelock

_POLL_SECONDS = 0.02


class LockTakenError(Exception):
    """Someone else holds the lock."""


class Lock(ABC):
    """One named lock.

    with lock.holding():        # raises LockTakenError if it is taken
        ...
    """

    @abstractmethod
    def holding(self, wait: float = 0) -> AbstractContextManager[object]:
        """Take the lock now, or within `wait` seconds. Leaving the returned context frees it."""

    @abstractmethod
    def is_held(self) -> bool:
        """Say, without waiting, whether anyone holds it."""

    async def acquire(self, wait: float) -> AbstractContextManager[object]:
        """Like `holding`, but the event loop goes on while this waits."""
        deadline = time.monotonic() + wait
        while True:
            try:
                return self.holding()
            except LockTakenError:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(_POLL_SECONDS)


class FileLock(Lock):
    """A lock for the processes of one machine."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def holding(self, wait: float = 0) -> AbstractContextManager[object]:
        """Lock the file."""
        self._path.parent.mkdir(exist_ok=True)
        try:
            return filelock.FileLock(self._path, thread_local=False).acquire(timeout=wait)
        except filelock.Timeout:
            raise LockTakenError(self._path.stem) from None

    def is_held(self) -> bool:
        """Try the lock for an instant."""
        self._path.parent.mkdir(exist_ok=True)
        # Those who only look take turns, or each could mistake the other for the holder.
        with filelock.FileLock(self._path.with_name("looking.lock")).acquire(poll_interval=0.002):
            try:
                with self.holding():
                    return False
            except LockTakenError:
                return True


def as_lock(lock: Lock | Path) -> Lock:
    """Accept a lock, or the path of a lock file."""
    return lock if isinstance(lock, Lock) else FileLock(lock)
