"""Where things are kept: SQLite files under RESEARCH_HOME."""

from pathlib import Path
from typing import TYPE_CHECKING

from research_assistant.config import Settings
from research_assistant.store.home import Home, open_database
from research_assistant.store.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from research_assistant.research.checkpoints import Checkpoints


def open_storage(settings: Settings) -> UnitOfWork:
    """Open the repositories."""
    return UnitOfWork(open_database(settings.research_home))


def checkpoints_of(settings: Settings, run_id: str) -> "Checkpoints":
    """Return the place where one run's graph keeps its state."""
    from research_assistant.research.checkpoints import SqliteCheckpoints  # it imports LangGraph

    return SqliteCheckpoints(Home(settings.research_home).checkpoints / f"{run_id}.sqlite")


def screenshot_folder(settings: Settings) -> Path:
    """Return the folder for the pictures of browser evidence."""
    return Home(settings.research_home).screenshots
