"""One run's trace: stored as it happens, and shown to whoever is listening."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from evidencekit.core.clock import Clock, stamp
from research_assistant.records import Event, Found, Notice
from research_assistant.store.runs import RunStore

Listener = Callable[[Event], None]


@dataclass
class Journal:
    store: RunStore
    run_id: str
    clock: Clock
    listener: Listener = lambda event: None

    def progress(self, kind: str, **data: Any) -> None:
        self.listener(Event(kind, data))

    async def note(self, kind: str, **data: Any) -> None:
        self.listener(await asyncio.to_thread(self.store.add_event, self.run_id, self._event(kind, data)))

    async def degraded(self, notice: Notice) -> None:
        await self.note("degraded", notice=asdict(notice))

    async def notices(self) -> list[Notice]:
        """Read back from the store, so that a resumed run still reports what went wrong before the crash."""
        events = await asyncio.to_thread(self.store.events, self.run_id)
        return list(dict.fromkeys(Notice(**event.data["notice"]) for event in events if event.kind == "degraded"))

    async def finished_branch(self, key: str) -> Found | None:
        return await asyncio.to_thread(self.store.branch, self.run_id, key)

    async def finish_branch(self, key: str, question: str, found: Found) -> Found:
        data = {"question": question, "key": key, "evidence": len(found.evidence), "answered": found.answered}
        event = self._event("researched", data)
        found, event = await asyncio.to_thread(self.store.save_branch, self.run_id, key, found, event)
        self.listener(event)
        return found

    def _event(self, kind: str, data: dict[str, Any]) -> Event:
        return Event(kind, data, stamp(self.clock()))
