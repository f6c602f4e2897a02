"""A file or a folder on this machine."""

import asyncio
from pathlib import Path

from evidencekit.core.clock import stamp
from evidencekit.retrieval.folder_sync import is_under, sync_folder
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.findings import Notice
from research_assistant.sources.base import Haul
from research_assistant.sources.indexed import IndexedSource


class Folder(IndexedSource):
    """A file or a folder. Only the files that have changed since the last run are read again."""

    schemes = ("file",)

    async def _fill(self, index: PassageIndex) -> tuple[Haul, int]:
        root = Path(self._place)
        journal = self._setup.journal
        steps = sync_folder(index, root, stamp(journal.clock()), self._setup.read_file)
        state = await asyncio.to_thread(next, steps)
        while await asyncio.to_thread(next, steps, None):
            journal.progress("indexing", source=root.name, done=state.done, total=state.total)
        haul = Haul([index], unread=state.unread)
        if state.total == 0:
            haul.notices.append(Notice("empty_folder", str(root)))
        return haul, state.total

    async def current_text(self, url: str) -> str | None:
        """Return a file's text, which is "" if it belongs here and has gone."""
        if not is_under(url, Path(self._place)):
            return None
        return await super().current_text(url) or ""
