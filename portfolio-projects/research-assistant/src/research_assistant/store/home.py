"""The SQLite adapter: what is kept where under RESEARCH_HOME."""

from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.database import Database
from evidencekit.core.sqlite import SqliteDatabase


@dataclass(frozen=True)
class Home:
    """One user's data folder."""

    root: Path

    @property
    def checkpoints(self) -> Path:
        """The folder that has a file for each unfinished run."""
        return self.root / "checkpoints"

    @property
    def indexes(self) -> Path:
        """The folder that caches each source's passages."""
        return self.root / "indexes"

    @property
    def screenshots(self) -> Path:
        """The folder for the pictures of browser evidence."""
        return self.root / "screenshots"

    @property
    def logins(self) -> Path:
        """The file of the user's logins."""
        return self.root / "logins.json"


def open_database(home: Path) -> Database:
    """Open a home's database, creating or migrating it as needed."""
    return SqliteDatabase(home / "research.sqlite", Path(__file__).parent / "versions")
