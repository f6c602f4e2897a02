"""What is kept where: under RESEARCH_HOME, or in PostgreSQL."""

from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.database import Database
from evidencekit.core.outcomes import require_extra
from evidencekit.core.sqlite import SqliteDatabase, set_aside

_VERSIONS = Path(__file__).parent / "versions"


@dataclass(frozen=True)
class Home:
    """One user's data folder."""

    root: Path

    @property
    def database(self) -> Path:
        """The SQLite file."""
        return self.root / "research.sqlite"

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
    return SqliteDatabase(Home(home).database, _VERSIONS)


def set_database_aside(home: Path) -> Path:
    """Rename a home's damaged database, and return its new name."""
    return set_aside(Home(home).database)


def open_shared_database(url: str) -> Database:
    """Open the schema `research` in PostgreSQL, creating or migrating it as needed."""
    require_extra("DATABASE_URL", "postgres", "psycopg", "procrastinate")
    from evidencekit.core.postgres import PostgresDatabase

    return PostgresDatabase(url, "research", _VERSIONS)
