"""Where things are kept: SQLite files under RESEARCH_HOME, or PostgreSQL."""

from pathlib import Path
from typing import TYPE_CHECKING

from evidencekit.core.database import Database
from evidencekit.core.settings import revealed
from research_assistant.config import Settings
from research_assistant.store.home import Home, open_database, open_shared_database, set_database_aside
from research_assistant.store.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from research_assistant.research.checkpoints import Checkpoints


def open_storage(settings: Settings) -> UnitOfWork:
    """Open the repositories."""
    if settings.database_url:
        return UnitOfWork(open_shared_database(revealed(settings.database_url)))
    return UnitOfWork(open_database(settings.research_home))


def has_own_database(settings: Settings) -> bool:
    """Say whether the home has a SQLite database."""
    return Home(settings.research_home).database.exists()


def set_storage_aside(settings: Settings) -> Path:
    """Move a damaged database out of the way, and return where it is now."""
    return set_database_aside(settings.research_home)


def checkpoints_of(settings: Settings, run_id: str, database: Database | None = None) -> "Checkpoints":
    """Return the place where one run's graph keeps its state."""
    if database and database.is_shared:
        from research_assistant.research.postgres_checkpoints import PostgresCheckpoints

        return PostgresCheckpoints(database.conninfo, run_id, database.lock("checkpoints"))
    return checkpoints_in(Home(settings.research_home).checkpoints / f"{run_id}.sqlite")


def checkpoints_in(file: Path) -> "Checkpoints":
    """Return the checkpoints that one file holds."""
    from research_assistant.research.checkpoints import SqliteCheckpoints  # it imports LangGraph

    return SqliteCheckpoints(file)


def screenshot_folder(settings: Settings) -> Path:
    """Return the folder for the pictures of browser evidence."""
    return Home(settings.research_home).screenshots
