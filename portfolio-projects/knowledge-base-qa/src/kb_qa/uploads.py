"""Take a file that was sent over HTTP into the knowledge base."""

import asyncio
from pathlib import Path, PureWindowsPath

from evidencekit.core.files import slug, write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import printable
from evidencekit.documents.formats import known_suffixes
from kb_qa.records import Ingested
from kb_qa.service import KnowledgeBase
from kb_qa.wiring import uploads_folder


class NameTakenError(UsageError):
    """Another file was uploaded under this name."""


class Uploads:
    """Files are taken one at a time, so that a failed one can be undone."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._folder = uploads_folder(kb.settings.kb_home)
        self._turn = asyncio.Lock()

    def path_for(self, name: str) -> Path:
        """Return where a file of this name is kept. Nothing of the name can lead out of the folder."""
        given = PureWindowsPath(printable(name))  # it takes both kinds of slash for separators
        suffix = given.suffix.lower()
        if suffix not in known_suffixes():
            raise UsageError(f"the name must end in one of {', '.join(known_suffixes())}")
        return self._folder / f"{slug(given.stem)}{suffix}"

    async def add(self, path: Path, data: bytes, *, overwrite: bool) -> Ingested:
        """Store and ingest a file. One that cannot be read must not cost the file that it would have replaced."""
        async with self._turn:
            earlier = await asyncio.to_thread(path.read_bytes) if path.exists() else None
            if earlier not in (None, data) and not overwrite:
                raise NameTakenError(f"{path.name} was uploaded before; send replace=true to overwrite it")
            report = await self._put(path, data)
            for item in report.unread:
                if item.url == path.as_uri() and item.reason != "partly_read":
                    await self._put(path, earlier)
                    raise UsageError(f"{path.name} could not be read ({item.reason}: {item.detail})")
        return report

    async def _put(self, path: Path, data: bytes | None) -> Ingested:
        if data is None:
            await asyncio.to_thread(path.unlink)
        else:
            await asyncio.to_thread(write_atomically, path, data)
        return await self._kb.ingest([self._folder])
