"""One run's trace: stored as it happens, and shown to whoever is listening."""

import asyncio
import logging
from dataclasses import asdict, dataclass
from typing import Any

from evidencekit.core.clock import Clock, stamp
from research_assistant.domain.findings import Found, Notice
from research_assistant.domain.run import Event, Listener, degradations
from research_assistant.store.runs import RunRepository

log = logging.getLogger(__name__)


@dataclass
class Journal:
    """How the steps of one run report what they do."""

    store: RunRepository
    run_id: str
    clock: Clock
    listener: Listener = lambda event: None

    def progress(self, kind: str, **data: Any) -> None:
        """Tell the listener something that is not worth storing."""
        self.listener(Event(kind, data))

    async def note(self, kind: str, **data: Any) -> None:
        """Store an event, and tell the listener."""
        log.debug("run %s: %s %s", self.run_id, kind, data)
        event = await asyncio.to_thread(self.store.add_event, self.run_id, self._event(kind, data))
        self.listener(event)

    async def degraded(self, notice: Notice) -> None:
        """Note something that the report must admit to."""
        await self.note("degraded", notice=asdict(notice))

    async def events(self) -> list[Event]:
        """Return the stored trace, which after a resume includes all from before it."""
        return await asyncio.to_thread(self.store.events, self.run_id)

    async def notices(self) -> list[Notice]:
        """Return all that was noted with `degraded`."""
        return degradations(await self.events())

    async def finished_branch(self, key: str) -> Found | None:
        """Return what a researcher found, if it finished before the run was stopped."""
        return await asyncio.to_thread(self.store.branch, self.run_id, key)

    async def finish_branch(self, key: str, question: str, found: Found) -> Found:
        """Store what a researcher found, and return it without its snapshots."""
        data = {"question": question, "key": key, "evidence": len(found.evidence), "answered": found.answered}
        event = self._event("researched", data)
        found, event = await asyncio.to_thread(self.store.save_branch, self.run_id, key, found, event)
        self.listener(event)
        return found

    def _event(self, kind: str, data: dict[str, Any]) -> Event:
        return Event(kind, data, stamp(self.clock()))
