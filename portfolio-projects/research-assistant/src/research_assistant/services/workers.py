"""Runs belong to the server, not to a connection: a reload or a dropped line loses nothing."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from evidencekit.core.outcomes import UsageError, cause_of
from research_assistant.domain.outline import Plan
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import Event, Listener
from research_assistant.services import planning
from research_assistant.services.research import ResearchService

log = logging.getLogger(__name__)

MAX_WAITING = 100


class Workers:
    """The runs that this server has under way. Only so many work at once, and the others wait their turn."""

    def __init__(self, service: ResearchService) -> None:
        self._service = service
        self.turn = asyncio.Semaphore(service.settings.max_parallel_runs)
        self._tasks: dict[str, asyncio.Task[Result]] = {}
        self.progress: dict[str, Event] = {}  # the latest passing event of each run

    async def submit(self, request: Request) -> str:
        """Start a run, and return its id."""
        run_id = self._service.new_run_id()
        work = partial(self._service.research, request, run_id=run_id, turn=self.turn)
        return await self._start(run_id, work)

    async def plan(self, request: Request) -> Plan:
        """Outline a request. It takes a turn, as a run does."""
        async with self.turn:
            return await planning.plan(self._service, request)

    async def resume(self, run_id: str) -> str:
        """Continue a run."""
        return await self._start(run_id, partial(self._service.resume, run_id, turn=self.turn))

    async def _start(self, run_id: str, work: Callable[[Listener], Coroutine[Any, Any, Result]]) -> str:
        """Returns once the run is recorded, so that a wrong call is the caller's error."""
        if run_id in self._tasks:
            raise UsageError(f"run {run_id} is still running")
        if len(self._tasks) >= MAX_WAITING:
            raise self._too_many(f"{MAX_WAITING} runs are waiting already; try again later")
        accepted = asyncio.get_running_loop().create_future()

        def heard(event: Event) -> None:
            if not accepted.done():
                accepted.set_result(None)
            if event.kind in ("indexing", "writing"):
                self.progress[run_id] = event

        def ended(task: asyncio.Task[Result]) -> None:
            del self._tasks[run_id]
            self.progress.pop(run_id, None)
            error = None if task.cancelled() else task.exception()
            if error and accepted.done():
                log.warning("run %s crashed (%s)", run_id, cause_of(error))

        task = asyncio.create_task(work(heard))
        self._tasks[run_id] = task
        task.add_done_callback(ended)
        await asyncio.wait([accepted, task], return_when=asyncio.FIRST_COMPLETED)
        if not accepted.done():
            task.result()  # it raises why the run was refused
        return run_id

    def _too_many(self, message: str) -> Exception:
        return UsageError(message)

    async def wait(self, run_id: str, seconds: float) -> None:
        """Wait until a run has ended, but no longer than this. Giving up the wait does not stop the run."""
        if task := self._tasks.get(run_id):
            await asyncio.wait([task], timeout=seconds)

    async def cancel(self, run_id: str) -> None:
        """Stop a run, and wait until it has."""
        task = self._tasks.get(run_id)
        if task is None:
            raise UsageError(f"run {run_id} is not running in this server")
        task.cancel()
        await asyncio.wait([task])

    async def stop(self) -> None:
        """Stop every run."""
        await asyncio.gather(*map(self.cancel, list(self._tasks)), return_exceptions=True)
