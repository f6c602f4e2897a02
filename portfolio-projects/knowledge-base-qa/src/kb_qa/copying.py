"""Backing up, restoring, and moving a home to PostgreSQL. Documents and vectors go too, so nothing is read again."""

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import DamagedError, UsageError
from evidencekit.retrieval.transfer import pack, passage_ids, taken_from, unpack
from evidencekit.team.backup import (
    Backup,
    Row,
    Tally,
    reading,
    require_revision,
    require_same,
    rows_of,
    tally_of,
    writing,
)
from evidencekit.team.tables import TEAM_TABLES
from kb_qa.config import Settings
from kb_qa.files import Files
from kb_qa.records import ELSEWHERE, source_of
from kb_qa.service import KnowledgeBase
from kb_qa.store import TABLES
from kb_qa.wiring import database_file, set_storage_aside, stored_vectors

_PRODUCT = "kb-qa"
_TABLES = (*TEAM_TABLES, *TABLES)


def back_up(settings: Settings, path: Path) -> dict[str, int]:
    """Write a backup, and return what it holds. Of ingested folders it has the text, and not the files."""
    with KnowledgeBase(settings) as kb:
        kb.mender.mend()
        return _write(kb, path)


def _write(kb: KnowledgeBase, path: Path) -> dict[str, int]:
    with writing(path, _PRODUCT, kb.store.database) as backup:
        backup.manifest.facts = {"base": str(kb.files.base), "embedder": stored_vectors(kb.index).embedder() or ""}
        for table in _TABLES:
            backup.write(table.name, rows_of(kb.store.database, table))
        backup.write("files", _uploaded_files(kb))
        backup.write("documents", _documents(kb))
    return backup.manifest.counts()


def _uploaded_files(kb: KnowledgeBase) -> Iterator[Row]:
    for path in kb.store.uploads():
        if (data := kb.files.read(path)) is not None:
            yield {"path": str(path), "data": data}


def _documents(kb: KnowledgeBase) -> Iterator[Row]:
    kb.index.refresh()
    places = passage_ids(kb.index)
    for key in sorted(kb.index.all_keys()):
        if prepared := taken_from(kb.index, key):
            vectors = stored_vectors(kb.index).of(key, places.get(key, range(0)))
            listed = [[position, base64.b64encode(vectors[position]).decode()] for position in sorted(vectors)]
            yield {"key": key, "packed": pack(prepared), "vectors": listed}


@dataclass(frozen=True)
class _Relocation:
    """Uploads are known by their paths, which differ from one home to another, and in PostgreSQL."""

    old: Files
    new: Files

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self(each) for each in value]
        if not isinstance(value, str):
            return value
        is_address = value.startswith("file:")
        path = Path(source_of(value) if is_address else value)
        if not self.old.is_upload(path):
            return value
        moved = self.new.base / path.relative_to(self.old.base)
        return moved.as_uri() if is_address else str(moved)


def restore(settings: Settings, path: Path, tell: Callable[[str], None]) -> dict[str, int]:
    """Bring a backup into an empty database, and return what it held."""
    with reading(path, _PRODUCT) as backup, _open_anew_if_damaged(settings, tell) as kb:
        require_revision(backup, kb.store.database)
        relocated = _Relocation(Files(Path(backup.manifest.facts["base"])), kb.files)
        with kb.store:
            backup.fill(kb.store.database, _TABLES, relocated)
            fingerprints = _restore_files(kb, backup, relocated)
            _restore_documents(kb, backup, relocated, fingerprints)
    return backup.manifest.counts()


def _open_anew_if_damaged(settings: Settings, tell: Callable[[str], None]) -> KnowledgeBase:
    try:
        with KnowledgeBase(settings) as kb:
            kb.store.database.check()
    except DamagedError:
        tell(f"The damaged database is kept as {set_storage_aside(settings)}.")
    return KnowledgeBase(settings)


def _restore_files(kb: KnowledgeBase, backup: Backup, relocated: _Relocation) -> dict[str, str]:
    """Return each one's new fingerprint, by its key."""
    fingerprints = {}
    for row in backup.read("files"):
        path = Path(relocated(row["path"]))
        if not kb.files.is_upload(path) or ".." in path.parts:
            raise UsageError(f"the backup has an upload at {path}, which is outside the folders of uploads")
        fingerprints[path.as_uri()] = kb.files.write(path, row["data"])
        if kb.files.read(path) != row["data"]:
            raise UsageError(f"the copy of {path.name} differs")
    return fingerprints


def _restore_documents(kb: KnowledgeBase, backup: Backup, relocated: _Relocation, fingerprints: dict[str, str]) -> None:
    kb.index.remove(kb.index.all_keys())  # what a lost database has left behind
    written = Tally()
    for row in backup.read("documents"):
        key = relocated(row["key"])
        prepared = unpack(key, row["packed"])
        as_read = str(prepared.row["fingerprint"])
        own = {"url": relocated(prepared.row["url"]), "fingerprint": as_read.removeprefix(ELSEWHERE)}
        if key in fingerprints:
            own["fingerprint"] = fingerprints[key]
        kb.index.adopt(replace(prepared, row={**prepared.row, **own}))
        _restore_vectors(kb, key, row["vectors"], backup.manifest.facts["embedder"])
        written.add(_content({**row, "key": key}))
    require_same("documents", written, tally_of(map(_content, _documents(kb))))


def _restore_vectors(kb: KnowledgeBase, key: str, listed: list[list[Any]], embedder: str) -> None:
    if listed:
        ids = passage_ids(kb.index, key)[key]
        stored_vectors(kb.index).save(embedder, {ids[position]: base64.b64decode(data) for position, data in listed})


def _content(row: Row) -> Row:
    """Return what must be the same in a copy of a document."""
    prepared = unpack(row["key"], row["packed"])
    texts = digest(repr([prepared.row["snapshot"], prepared.passages, prepared.tables]))
    return {"key": row["key"], "texts": texts, "vectors": row["vectors"]}


def move(settings: Settings, tell: Callable[[str], None]) -> dict[str, int]:
    """Copy the home's data into the database at DATABASE_URL. The home keeps its own."""
    if not database_file(settings.kb_home).exists():
        raise UsageError(f"{settings.kb_home} holds no database to move; set KB_HOME")
    with KnowledgeBase(settings), TemporaryDirectory(dir=settings.kb_home) as scratch:  # a wrong address is told first
        back_up(settings.model_copy(update={"database_url": None}), Path(scratch, "home.zip"))
        return restore(settings, Path(scratch, "home.zip"), tell)
