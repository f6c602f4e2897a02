"""Where uploaded files are kept: in the home or, so that servers share no disk, in PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import column, delete, insert, select, table

from evidencekit.core.database import Database
from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import NotFoundError
from evidencekit.retrieval.folder_sync import fingerprint
from kb_qa.records import ELSEWHERE

_files = table("files", column("path"), column("data"))


class Files:
    """Uploads on this machine's disk. The operator's are in one folder under `base`, and each account has its own."""

    def __init__(self, base: Path) -> None:
        self.base = base
        self.of_accounts = base / "uploads-of"

    def folder_of(self, owner: str) -> Path:
        """Return where someone's uploads are."""
        return self.of_accounts / owner if owner else self.base / "uploads"

    def is_upload(self, path: Path) -> bool:
        """Say whether a path is in anyone's folder of uploads."""
        return path.is_relative_to(self.folder_of("")) or path.is_relative_to(self.of_accounts)

    def read(self, path: Path) -> bytes | None:
        """Return a file, if there is one."""
        return path.read_bytes() if path.exists() else None

    def write(self, path: Path, data: bytes) -> str:
        """Store a file, and return its fingerprint."""
        write_atomically(path, data)
        return fingerprint(path)

    def delete(self, path: Path) -> None:
        """Delete a file, if there is one."""
        path.unlink(missing_ok=True)

    @contextmanager
    def on_disk(self, path: Path) -> Iterator[Path]:
        """Give a document as a file that a reader can open."""
        if not path.exists():
            raise NotFoundError("the file itself is on another machine, so its page cannot be shown here")
        yield path


class SharedFiles(Files):
    """Uploads in the database. Their paths are only names, the same on every server."""

    def __init__(self, database: Database) -> None:
        super().__init__(Path("/kb-qa").absolute())
        self._db = database

    def read(self, path: Path) -> bytes | None:
        """Return a file, if there is one."""
        row = self._db.first(select(_files.c.data).where(_files.c.path == str(path)))
        return row.data if row else None

    def write(self, path: Path, data: bytes) -> str:
        """Store a file, and return its fingerprint."""
        with self._db.write() as db:
            self.delete(path)
            db.execute(insert(_files).values(path=str(path), data=data))
        return ELSEWHERE

    def delete(self, path: Path) -> None:
        """Delete a file, if there is one."""
        self._db.change(delete(_files).where(_files.c.path == str(path)))

    @contextmanager
    def on_disk(self, path: Path) -> Iterator[Path]:
        """Give an upload as a temporary file, and any other document as it is."""
        data = self.read(path)
        if data is None:
            with super().on_disk(path):
                yield path
            return
        with TemporaryDirectory() as scratch:
            copy = Path(scratch, path.name)
            copy.write_bytes(data)
            yield copy
