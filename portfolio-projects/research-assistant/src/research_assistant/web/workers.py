"""Runs belong to the server, not to a connection: a reload or a dropped line loses nothing."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException

from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import err
from research_assistant.records import Event, Request, Result
from research_assistant.service import ResearchService
from research_assistant.store.journal import Listener

MAX_WAITING = 100


class Workers:
    def __init__(self, service: ResearchService) -> None:
        self._service = service
        self._turn = asyncio.Semaphore(service.settings.max_parallel_runs)
        self._tasks: dict[str, asyncio.Task[Result]] = {}
        self.progress: dict[str, Event] = {}  # the latest passing event of each run

    async def submit(self, request: Request) -> str:
        run_id = self._service.new_run_id()
        return await self._start(
            run_id, lambda heard: self._service.research(request, heard, run_id=run_id, turn=self._turn)
        )

    async def resume(self, run_id: str) -> str:
        return await self._start(run_id, lambda heard: self._service.resume(run_id, heard, turn=self._turn))

    async def _start(self, run_id: str, work: Callable[[Listener], Coroutine[Any, Any, Result]]) -> str:
        """Returns once the run is recorded, so that a wrong call is the caller's error."""
        if run_id in self._tasks:
            raise UsageError(f"run {run_id} is still running")
        if len(self._tasks) >= MAX_WAITING:
            raise HTTPException(429, f"{MAX_WAITING} runs are waiting already; try again later", {"Retry-After": "30"})
        accepted = asyncio.get_running_loop().create_future()

        def heard(event: Event) -> None:
            if not accepted.done():
                accepted.set_result(None)
            if event.kind == "indexing":
                self.progress[run_id] = event

        def ended(task: asyncio.Task[Result]) -> None:
            del self._tasks[run_id]
            self.progress.pop(run_id, None)
            if accepted.done() and not task.cancelled() and task.exception():
                err(f"run {run_id} stopped: {task.exception()!r}")

        self._tasks[run_id] = task = asyncio.create_task(work(heard))
        task.add_done_callback(ended)
        await asyncio.wait([accepted, task], return_when=asyncio.FIRST_COMPLETED)
        if not accepted.done():
            task.result()
        return run_id

    async def cancel(self, run_id: str) -> None:
        if (task := self._tasks.get(run_id)) is None:
            raise UsageError(f"run {run_id} is not running in this server")
        task.cancel()
        await asyncio.wait([task])

    async def stop(self) -> None:
        await asyncio.gather(*map(self.cancel, list(self._tasks)), return_exceptions=True)
