"""Backing up, restoring, and moving a home to PostgreSQL, which is the one and then the other."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from evidencekit.core.outcomes import DamagedError, UsageError
from evidencekit.team.backup import Backup, Row, reading, require_revision, rows_of, writing
from evidencekit.team.tables import TEAM_TABLES
from research_assistant.config import Settings
from research_assistant.services.wiring.storage import (
    checkpoints_in,
    checkpoints_of,
    has_own_database,
    open_storage,
    screenshot_folder,
    set_storage_aside,
)
from research_assistant.store.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from research_assistant.research.checkpoints import Checkpoints

_PRODUCT = "research-assistant"
_TABLES = (*TEAM_TABLES, *UnitOfWork.TABLES)


def back_up(settings: Settings, path: Path) -> dict[str, int]:
    """Write a backup, and return what it holds. Logins and caches are left out."""
    with closing(open_storage(settings)) as uow:
        for picture in screenshot_folder(settings).glob("*.png"):  # earlier releases kept them only as files
            uow.runs.keep_picture(picture)
        _prepare_checkpoints(settings, uow)
        with writing(path, _PRODUCT, uow.database) as backup, TemporaryDirectory() as scratch:
            for table in _TABLES:
                backup.write(table.name, rows_of(uow.database, table))
            unfinished = uow.overview.resumable_runs()
            backup.write("checkpoints", _saved_checkpoints(settings, uow, unfinished, Path(scratch)))
    return backup.manifest.counts()


def _prepare_checkpoints(settings: Settings, uow: UnitOfWork) -> None:
    """Have LangGraph make its tables now. To make them, it waits until every open transaction has ended."""
    asyncio.run(checkpoints_of(settings, "none", uow.database).discard())


def _saved_checkpoints(settings: Settings, uow: UnitOfWork, run_ids: list[str], scratch: Path) -> Iterator[Row]:
    for number, run_id in enumerate(run_ids):
        file = scratch / f"{number}.sqlite"
        if _copy(run_id, checkpoints_of(settings, run_id, uow.database), checkpoints_in(file)):
            yield {"run_id": run_id, "file": file.read_bytes()}


def restore(settings: Settings, path: Path, tell: Callable[[str], None]) -> dict[str, int]:
    """Bring a backup into an empty database, whole or not at all, and return what it held."""
    with reading(path, _PRODUCT) as backup, closing(_open_anew_if_damaged(settings, tell)) as uow:
        require_revision(backup, uow.database)
        _prepare_checkpoints(settings, uow)
        with uow:
            backup.fill(uow.database, _TABLES, _out_of_the_queue)
            _restore_checkpoints(settings, uow, backup)
            if uow.database.is_shared:
                _queue_again(uow, backup)
    return backup.manifest.counts()


def _open_anew_if_damaged(settings: Settings, tell: Callable[[str], None]) -> UnitOfWork:
    try:
        with closing(open_storage(settings)) as uow:
            uow.database.check()
    except DamagedError:
        tell(f"The damaged database is kept as {set_storage_aside(settings)}.")
    return open_storage(settings)


def _out_of_the_queue(row: Row) -> Row:
    """Jobs are not backed up. In SQLite such a run becomes an orphan, which the daemon or `resume` takes up."""
    return {**row, "ticket": None} if "ticket" in row else row


def _queue_again(uow: UnitOfWork, backup: Backup) -> None:
    from research_assistant.store.queue import RunQueue

    for row in backup.read("runs"):
        if row["ticket"] is not None:
            RunQueue(uow.database.acting_for(row["owner"])).add(row["id"])


def _restore_checkpoints(settings: Settings, uow: UnitOfWork, backup: Backup) -> None:
    known = set(uow.overview.resumable_runs())
    with TemporaryDirectory() as scratch:
        for number, row in enumerate(backup.read("checkpoints")):
            run_id = row["run_id"]
            if run_id not in known or Path(run_id).name != run_id:
                raise UsageError(f"the backup has checkpoints of {run_id!r}, which is no run of its own")
            file = Path(scratch, f"{number}.sqlite")
            file.write_bytes(row["file"])
            target = checkpoints_of(settings, run_id, uow.database)
            asyncio.run(target.discard())  # a lost database can leave later ones behind
            _copy(run_id, checkpoints_in(file), target)


def _copy(run_id: str, source: "Checkpoints", target: "Checkpoints") -> int:
    from research_assistant.research.checkpoints import copy_checkpoints

    return asyncio.run(copy_checkpoints(run_id, source, target))


def move(settings: Settings, tell: Callable[[str], None]) -> dict[str, int]:
    """Copy the home's SQLite data into the database at DATABASE_URL. The home keeps its own."""
    at_home = settings.model_copy(update={"database_url": None})
    if not has_own_database(at_home):
        raise UsageError(f"{settings.research_home} holds no database to move; set RESEARCH_HOME")
    open_storage(settings).close()  # a wrong address is told before the long work
    with TemporaryDirectory(dir=settings.research_home) as scratch:
        back_up(at_home, Path(scratch, "home.zip"))
        return restore(settings, Path(scratch, "home.zip"), tell)
