"""Released ways to storage, from before the repositories."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection

from evidencekit.core.database import Database
from evidencekit.core.locks import FileLock, Lock, LockTakenError
from evidencekit.core.outcomes import UsageError
from evidencekit.legacy import StandsForItsBase
from kb_qa.store import Repository
from kb_qa.wiring import open_repository
from research_assistant.domain.watch import ShiftRecord
from research_assistant.services.research import ResearchService
from research_assistant.store.runs import RunRepository
from research_assistant.store.watches import WatchRepository


class RunStore(RunRepository, metaclass=StandsForItsBase):
    """The runs of a database, with their locks under `home`."""

    def __init__(self, database: Database, home: Path) -> None:
        super().__init__(database)
        self._home = home

    def lock(self, run_id: str) -> Lock:
        """Return a run's lock."""
        return FileLock(self._home / "locks" / f"{run_id}.lock")


class Store(Repository, metaclass=StandsForItsBase):
    """The records of the knowledge base in `home`."""

    def __init__(self, home: Path) -> None:
        super().__init__(open_repository(home).database)


@contextmanager
def owning(self: RunRepository, run_id: str) -> Iterator[None]:
    """Hold a run's lock, blocking for half a second if need be."""
    try:
        holding = self.lock(run_id).holding(0.5)
    except LockTakenError:
        raise UsageError(f"run {run_id} is still running in another process") from None
    with holding:
        yield


def record(self: WatchRepository, db: Connection, entries: list[ShiftRecord]) -> None:
    """Store finished shifts, in the transaction that `db` came from."""
    self.save(entries)


def _database_of_service(self: ResearchService) -> Database:
    return self.uow.database


database_of_service = property(_database_of_service)
