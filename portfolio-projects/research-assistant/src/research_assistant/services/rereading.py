"""Open the source of a quote again, the way that it was first reached."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import squeeze
from evidencekit.documents import Document
from evidencekit.documents.source_code import LINES, read_source_code
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings
from research_assistant.domain.places import is_url, scheme_of
from research_assistant.services.intake import locate
from research_assistant.services.reading import fetch_document, read_source


@dataclass
class Rereader:
    """Reads each source once. `readable` are the only folders that it opens, or None for any."""

    settings: Settings
    policy: AddressPolicy
    readable: list[str] | None
    replays_steps: bool = True
    _pages: dict[tuple[str, ...], Document | Failure] = field(default_factory=dict)

    async def still_holds(self, item: Evidence, quote: str) -> bool | Failure:
        """Say whether the source of `item` has these words now, or why it could not be read."""
        way_there = (item.url, *item.steps)
        if way_there not in self._pages:
            self._pages[way_there] = await self._reread(item)
        page = self._pages[way_there]
        if isinstance(page, Failure):
            return page
        return squeeze(quote) in squeeze(page.text)

    async def _reread(self, item: Evidence) -> Document | Failure:
        if item.via == "browser":
            return await self._revisit(item)
        if item.via == "api":
            return Failure("unsupported", "it came from a catalogue's search, which is not asked again")
        if is_url(item.url):
            return await fetch_document(self.settings, item.url, self.policy)
        if scheme_of(item.url) != "file":
            return Failure("unsupported", "only files and web pages are opened again")
        try:
            if item.code and item.location.startswith(f"{LINES} "):
                return await asyncio.to_thread(read_source_code, Path(locate(item.url, self.readable)), item.title)
            return await read_source(self.settings, item.url, self.readable)
        except UsageError as error:
            return Failure("not_found", str(error))

    async def _revisit(self, item: Evidence) -> Document | Failure:
        from research_assistant.services.wiring.browser import job_for, wanted_browser

        if not self.replays_steps:
            return Failure("unsupported", "someone else's browser steps are not replayed")
        tool = wanted_browser(self.settings)
        if isinstance(tool, Failure):
            return tool
        return await tool.revisit(item.steps, job_for(self.settings, self.policy))
