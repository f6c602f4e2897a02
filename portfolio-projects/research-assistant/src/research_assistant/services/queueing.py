"""A server's side of the queue. The runs are the workers', so any server can follow or stop any of them."""

import asyncio
import time
from contextlib import suppress

from evidencekit.core.clock import stamp
from evidencekit.core.locks import LockTakenError
from evidencekit.core.outcomes import UsageError
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import RESUMABLE, UNFINISHED, Event, Listener
from research_assistant.services.workers import Workers
from research_assistant.store.queue import RunQueue

_POLL_SECONDS = 0.2
_STOPPING_SECONDS = 10  # that a caller waits for a worker to stop a run


class QueuedRuns(Workers):
    """Stands in for `Workers` where the database is shared. Only outlines are still made in the server."""

    @property
    def _queue(self) -> RunQueue:
        return RunQueue(self.service.uow.database)

    async def submit(self, request: Request) -> str:
        """Record a run and its job, together or not at all, and return its id."""
        await self._require_budget()
        request = await self.service.accept(request)
        return await asyncio.to_thread(self._add, request)

    def _add(self, request: Request) -> str:
        run_id = self.service.new_run_id()
        with self.service.uow as uow:
            uow.runs.create(run_id, request, stamp(self.service.clock()))
            self._queue.add(run_id)
        return run_id

    async def resume(self, run_id: str) -> str:
        """Queue a run again. A finished one stays as it is."""
        await self._require_budget()
        await asyncio.to_thread(self._add_again, run_id)
        return run_id

    def _add_again(self, run_id: str) -> None:
        with self.service.uow as uow:
            status = uow.runs.get(run_id).status
            if status in UNFINISHED:
                raise UsageError(f"run {run_id} is still running")
            if status in (*RESUMABLE, "orphaned"):
                self._queue.add(run_id)

    async def run(self, request: Request, listener: Listener) -> Result:
        """Queue a run, pass its trace on, and return its report."""
        run_id = await self.submit(request)
        seen = 0
        while (run := await asyncio.to_thread(self.service.runs.get, run_id)).status in UNFINISHED:
            for event in await asyncio.to_thread(self.service.runs.events, run_id, seen):
                seen = event.id
                listener(event)
            await asyncio.sleep(_POLL_SECONDS)
        if run.result is None:
            raise UsageError(f"run {run_id} is {run.status} ({run.cause or 'it can be resumed'})")
        return run.result

    async def wait(self, run_id: str, seconds: float) -> None:
        """Wait until a run has ended, but no longer than this."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and await asyncio.to_thread(self._queue.has, run_id):
            await asyncio.sleep(_POLL_SECONDS)

    async def latest(self, run_id: str) -> Event | None:
        """Return the passing event that the run's worker last stored."""
        return await asyncio.to_thread(self._queue.progress, run_id)

    async def cancel(self, run_id: str) -> None:
        """Stop a run, whether it waits or has started, and wait until it has."""
        if not await asyncio.to_thread(self._queue.remove, run_id):
            raise UsageError(f"run {run_id} is not in the workers' queue")
        with suppress(LockTakenError), await self.service.runs.lock(run_id).acquire(_STOPPING_SECONDS):
            await asyncio.to_thread(self.service.runs.interrupt, run_id)  # a worker may just have marked it as running
