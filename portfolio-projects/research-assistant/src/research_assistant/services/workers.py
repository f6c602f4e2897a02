"""Runs belong to the server, not to a connection: a reload or a dropped line loses nothing."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Self

from evidencekit.core.outcomes import TooManyError, UsageError, cause_of
from research_assistant.domain.outline import Plan
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import PASSING, Event, Listener
from research_assistant.services import planning
from research_assistant.services.research import ResearchService

log = logging.getLogger(__name__)

MAX_WAITING = 100  # of one user


class _Turn:
    """A user's runs first wait among themselves, so only a few of anyone's are ever ahead of someone else's."""

    def __init__(self, places: int, servers: asyncio.Semaphore) -> None:
        self._own = asyncio.Semaphore(places)
        self.servers = servers

    async def __aenter__(self) -> None:
        await self._own.acquire()
        try:
            await self.servers.acquire()
        except BaseException:
            self._own.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self.servers.release()
        self._own.release()


class Workers:
    """The runs that this server has under way for one user. Only so many work at once, and the others wait."""

    def __init__(self, service: ResearchService) -> None:
        self.service = service
        places = service.settings.max_parallel_runs
        self.turn = _Turn(places, asyncio.Semaphore(places))
        self._tasks: dict[str, asyncio.Task[Result]] = {}
        self.progress: dict[str, Event] = {}  # the latest passing event of each run

    def beside(self, service: ResearchService) -> Self:
        """Return another user's workers, who share this server's places."""
        theirs = type(self)(service)
        theirs.turn.servers = self.turn.servers
        return theirs

    @property
    def is_busy(self) -> bool:
        """Whether any run is under way in this process."""
        return bool(self._tasks)

    async def latest(self, run_id: str) -> Event | None:
        """Return a run's latest passing event."""
        return self.progress.get(run_id)

    async def _require_budget(self) -> None:
        if self.service.user.has_account:
            await asyncio.to_thread(self.service.team.allowance(self.service.user).require_some)

    async def run(self, request: Request, listener: Listener) -> Result:
        """Run to a report, when its turn has come."""
        await self._require_budget()
        return await self.service.research(request, listener, turn=self.turn)

    async def submit(self, request: Request) -> str:
        """Start a run, and return its id."""
        run_id = self.service.new_run_id()
        work = partial(self.service.research, request, run_id=run_id, turn=self.turn)
        return await self._start(run_id, work)

    async def plan(self, request: Request) -> Plan:
        """Outline a request. It takes a turn, as a run does."""
        await self._require_budget()
        async with self.turn:
            return await planning.plan(self.service, request)

    async def resume(self, run_id: str) -> str:
        """Continue a run."""
        return await self._start(run_id, partial(self.service.resume, run_id, turn=self.turn))

    async def _start(self, run_id: str, work: Callable[[Listener], Coroutine[Any, Any, Result]]) -> str:
        """Returns once the run is recorded, so that a wrong call is the caller's error."""
        await self._require_budget()
        if run_id in self._tasks:
            raise UsageError(f"run {run_id} is still running")
        if len(self._tasks) >= MAX_WAITING:
            raise self._too_many(f"{MAX_WAITING} runs are waiting already; try again later")
        accepted = asyncio.get_running_loop().create_future()

        def heard(event: Event) -> None:
            if not accepted.done():
                accepted.set_result(None)
            if event.kind in PASSING:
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
        return TooManyError(message, 30)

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
