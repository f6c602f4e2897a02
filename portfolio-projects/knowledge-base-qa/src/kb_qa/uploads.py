"""Take a file that was sent over HTTP into the knowledge base."""

import asyncio
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.evidence import digest
from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import one_line
from evidencekit.documents import Document, read_bytes
from evidencekit.documents.folders import is_passed_over
from evidencekit.documents.formats import UNSUPPORTED, format_of
from evidencekit.retrieval.folder_sync import fingerprint, index_file
from kb_qa.records import Ingested
from kb_qa.service import KnowledgeBase, Progress
from kb_qa.shelf import collection_name

_NOT_IN_A_NAME = re.compile(r'[<>:"|?*]|^[.~ ]+|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.I)
_LONGEST_STEM = 150  # bytes


class NameTakenError(UsageError):
    """Another document has this name."""


class CancelledUploadError(UsageError):
    """The sender gave up."""


@dataclass
class Upload:
    """One file on its way in."""

    path: Path
    data: bytes
    overwrite: bool = False
    keep_both: bool = False  # it and a folder's file of the same name
    collection: str = ""
    progress: Progress = field(default=lambda *_: None)
    is_cancelled: bool = False

    def report(self, stage: str, done: int, total: int) -> None:
        """Pass on how far it has come. This is where a cancelled upload stops."""
        if self.is_cancelled:
            raise CancelledUploadError(f"the upload of {self.path.name} was cancelled")
        self.progress(stage, done, total)


class Uploads:
    """Files are taken one at a time. One that fails or is cancelled leaves all as it was."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._folder = kb.shelf.uploads
        self._turn = asyncio.Lock()

    def path_for(self, name: str) -> Path:
        """Return where a file of this name is kept. No two names share a place, and none leads out of the folder."""
        given = PureWindowsPath(unicodedata.normalize("NFC", one_line(name)))  # it takes both kinds of slash
        if format_of(given.name) is None:
            raise UsageError(f"{given.name} could not be read ({UNSUPPORTED})")
        suffix = "".join(given.suffixes[-2:]) if given.suffix == ".gz" else given.suffix
        stem = given.name.removesuffix(suffix)
        safe = _NOT_IN_A_NAME.sub("_", stem).encode()[:_LONGEST_STEM].decode(errors="ignore")
        if safe != stem or is_passed_over(given.name):
            safe += f" ({digest(given.name)[:8]})"
        return self._folder / f"{safe}{suffix}"

    async def add(self, upload: Upload) -> Ingested:
        """Read a file, and only then store it in place of any that it replaces."""
        collections = [collection_name(upload.collection)] if upload.collection else []
        async with self._turn:
            earlier = await asyncio.to_thread(upload.path.read_bytes) if upload.path.exists() else None
            replaced = await asyncio.to_thread(self._replaced, upload, earlier)
            upload.report("reading", 0, 1)
            document = await asyncio.to_thread(read_bytes, upload.data, upload.path.as_uri())
            if isinstance(document, Failure):
                raise UsageError(f"{upload.path.name} could not be read ({document})")
            upload.report("reading", 1, 1)
            try:
                await asyncio.to_thread(self._store, upload, document)
                report = await self._kb.ingest([upload.path], progress=upload.report)
                upload.report("done", 1, 1)
            except Exception:
                await asyncio.to_thread(self._restore, upload.path, earlier)
                raise
            await asyncio.to_thread(self._settle, upload.path, replaced, collections)
        report.indexed, report.unchanged = (0, 1) if earlier == upload.data else (1, 0)
        return report

    def _replaced(self, upload: Upload, earlier: bytes | None) -> list[Path]:
        """Return the folders' files that an upload is to stand in for."""
        name = upload.path.name
        if earlier is not None:
            if earlier != upload.data and not upload.overwrite:
                raise NameTakenError(f"{name} was uploaded before; send replace=true to overwrite it")
            return []
        namesakes = [] if upload.keep_both else [path for path in self._kb.shelf.named(name) if path != upload.path]
        if namesakes and not upload.overwrite:
            raise NameTakenError(f"{name} is also in {namesakes[0].parent}; send replace=true, or keep_both=true")
        if len(namesakes) > 1:
            raise UsageError(f"{len(namesakes)} documents are named {name}; delete the one to replace, and keep both")
        return namesakes

    def _store(self, upload: Upload, document: Document) -> None:
        write_atomically(upload.path, upload.data)
        document.accessed_at = stamp(system_clock())
        self._kb.index.put(upload.path.as_uri(), document, fingerprint(upload.path))

    def _restore(self, path: Path, earlier: bytes | None) -> None:
        if earlier is None:
            path.unlink(missing_ok=True)
            self._kb.index.remove([path.as_uri()])
            self._kb.store.set_root(path, kept=False)
        else:
            write_atomically(path, earlier)
            index_file(self._kb.index, path, stamp(system_clock()))

    def _settle(self, path: Path, replaced: list[Path], collections: list[str]) -> None:
        store = self._kb.store
        store.set_root(self._folder)
        store.set_root(path, kept=False)
        for old in replaced:
            collections += [name for name, paths in store.collections().items() if any(map(old.is_relative_to, paths))]
            self._kb.shelf.forget(old)
        for name in collections:
            store.collect(name, [path])
