"""The one entry to research, for the command line, the web app, MCP, the daemon and your own code."""

import asyncio
import secrets
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from evidencekit.core.clock import Clock, stamp, system_clock
from evidencekit.core.outcomes import UsageError
from research_assistant.config import Settings
from research_assistant.intake import checked, publish_target
from research_assistant.records import Publication, Request, Result
from research_assistant.report.summary import summarise
from research_assistant.store.journal import Journal, Listener
from research_assistant.store.memory import MemoryStore
from research_assistant.store.runs import Run, RunStore
from research_assistant.store.tables import open_database

if TYPE_CHECKING:
    from research_assistant.wiring import Wiring


def _silent(_: object) -> None:
    return None


class ResearchService:
    def __init__(
        self,
        settings: Settings | None = None,
        clock: Clock = system_clock,
        notice: Callable[[str], None] = lambda text: print(text, file=sys.stderr),
    ) -> None:
        self.settings = settings or Settings.load()
        self.clock = clock
        self.database = open_database(self.settings.research_home)
        self.runs = RunStore(self.database, self.settings.research_home)
        self.memory = MemoryStore(self.database)
        self._notice = notice

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def wiring(self) -> "Wiring":
        from evidencekit.models.local import local_models
        from research_assistant.wiring import Wiring

        return Wiring(self.settings, local_models(self.settings, self._notice))

    def new_run_id(self) -> str:
        return f"{self.clock():%Y%m%d}-{secrets.token_hex(4)}"

    async def research(
        self,
        request: Request,
        listener: Listener = _silent,
        *,
        run_id: str | None = None,
        turn: asyncio.Semaphore | None = None,
    ) -> Result:
        """Run to a report. With `turn`, the run is recorded as queued and starts when it gets its turn."""
        earlier = await asyncio.to_thread(self.runs.get, request.follow_up) if request.follow_up else None
        request = await asyncio.to_thread(checked, request, earlier)
        run_id = run_id or self.new_run_id()
        with self.runs.owning(run_id):
            await asyncio.to_thread(self.runs.create, run_id, request, stamp(self.clock()))
            return await self._drive(run_id, listener, turn)

    async def resume(self, name: str, listener: Listener = _silent, *, turn: asyncio.Semaphore | None = None) -> Result:
        """Continue a run that was killed or interrupted. A finished one just gives its result."""
        run = await asyncio.to_thread(self.runs.get, name)
        with self.runs.owning(run.run_id):
            run = await asyncio.to_thread(self.runs.get, run.run_id)
            if run.result and run.status not in ("queued", "running", "interrupted"):
                return run.result
            await asyncio.to_thread(self.runs.mark, run.run_id, "queued")
            return await self._drive(run.run_id, listener, turn)

    async def decide(self, name: str, approve: bool, listener: Listener = _silent) -> Result:
        run = await asyncio.to_thread(self.runs.get, name)
        with self.runs.owning(run.run_id):
            run = await asyncio.to_thread(self.runs.get, run.run_id)
            if run.status != "awaiting_approval":
                raise UsageError(f"run {run.run_id} is not waiting for approval: it is {run.decision or run.status}")
            await asyncio.to_thread(self.runs.decide, run.run_id, "approved" if approve else "rejected")
            return await self._drive(run.run_id, listener)

    async def publish(self, name: str, target: str | None = None, *, dry_run: bool = False) -> Publication:
        """Publish a finished run, or try again after a failure. The same run and target are never sent twice."""
        run = await asyncio.to_thread(self.runs.get, name)
        if run.result is None or run.status not in ("complete", "partial") or run.decision == "rejected":
            raise UsageError(f"run {run.run_id} cannot be published: it is {run.decision or run.status}")
        target = publish_target(target) or run.request.publish
        if target is None:
            raise UsageError("say where to publish, with --to FOLDER_OR_URL")
        journal = Journal(self.runs, run.run_id, self.clock)
        with self.runs.owning(run.run_id):
            publisher = self.wiring.publisher(journal, self.wiring.guard())
            run.result.publication = outcome = await publisher.publish(run.result, target, dry_run=dry_run)
            await journal.note("publication", **outcome.model_dump())
            if not dry_run:
                await asyncio.to_thread(self.runs.attach, run.result)
        return outcome

    def describe(self, run: Run) -> dict[str, Any]:
        events = self.runs.events(run.run_id)
        return {
            **run.listing(),
            "summary": summarise(events),
            "trace": [{"id": event.id, "at": event.at, "kind": event.kind, **event.data} for event in events],
            "result": run.result.public() if run.result else None,
        }

    async def _drive(self, run_id: str, listener: Listener, turn: asyncio.Semaphore | None = None) -> Result:
        journal = Journal(self.runs, run_id, self.clock, listener)
        checkpoints = self.settings.research_home / "checkpoints" / f"{run_id}.sqlite"
        try:
            journal.progress("accepted", run_id=run_id)
            async with turn or asyncio.Semaphore():
                run = await asyncio.to_thread(self.runs.get, run_id)
                await asyncio.to_thread(self.runs.mark, run_id, "running")
                await journal.note("started", run_id=run_id)
                result = await self._graph(run, journal, checkpoints)
        except BaseException:
            self.runs.mark(run_id, "interrupted")  # not in a thread: this must happen even while being cancelled
            raise
        waiting = result.publication is not None and result.publication.status == "awaiting_approval"
        status = "awaiting_approval" if waiting else result.status
        await journal.note("finished", status=status)
        await asyncio.to_thread(self.runs.finish, result, status, stamp(self.clock()))
        if not waiting:
            checkpoints.unlink(missing_ok=True)
        return result

    async def _graph(self, run: Run, journal: Journal, checkpoints: Path) -> Result:
        def load() -> Any:  # importing LangGraph takes a second, which the event loop cannot spare
            from research_assistant.research.graph import run_graph

            return run_graph, self.wiring

        run_graph, wiring = await asyncio.to_thread(load)
        earlier = await asyncio.to_thread(self.runs.get, run.request.follow_up) if run.request.follow_up else None
        async with wiring.run(run.request, journal, self.memory, earlier.result if earlier else None) as context:
            result: Result = await run_graph(context, checkpoints, run.decision)
        return result
