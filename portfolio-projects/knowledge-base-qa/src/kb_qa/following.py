"""While the server runs, the index follows the folders."""

import asyncio
import logging
from pathlib import Path

from evidencekit.core.outcomes import cause_of
from evidencekit.retrieval.folder_sync import has_changed, is_under
from kb_qa.ingesting import is_elsewhere, wanted_files
from kb_qa.service import KnowledgeBase

log = logging.getLogger(__name__)


class Follower:
    """Looks at the folders every few seconds. Polling works on network drives too, where change events do not."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self.problem = ""  # why the last round failed
        self.is_reading = False

    async def run(self) -> None:
        """Follow them until cancelled."""
        while seconds := self._kb.settings.kb_sync_seconds:
            try:
                await self._round()
                self.problem = ""
            except Exception as error:  # a boundary: the server goes on answering, and its page says why
                log.info("following the folders failed", exc_info=True)
                self.problem = cause_of(error)
            finally:
                self.is_reading = False
            await asyncio.sleep(seconds)

    async def _round(self) -> None:
        for root in await asyncio.to_thread(self._kb.store.roots):
            if await asyncio.to_thread(self._has_changed, root):
                self.is_reading = True
                await self._kb.catch_up([root])

    def _has_changed(self, root: Path) -> bool:
        if self._kb.files.is_upload(root):
            return False
        self._kb.index.refresh()
        if is_elsewhere(root, self._kb.index):
            return False
        known = {key: entry for key, entry in self._kb.index.entries().items() if is_under(key, root)}
        if not root.exists():
            return root.as_uri() in known  # a whole folder may only be unplugged, and its index took long to make
        listing = wanted_files(root, self._kb.store)
        files = {path.as_uri(): path for path in listing.files}
        if root in self._kb.store.unfinished() or known.keys() != {*files, *(item.url for item in listing.skipped)}:
            return True
        return any(has_changed(path, known[key].fingerprint) for key, path in files.items())
