"""What a worker does with a job. Any job may come twice, so each first takes a lease and looks whether it is wanted."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import takewhile

from evidencekit.core.clock import stamp
from evidencekit.core.locks import LockTakenError
from evidencekit.core.outcomes import Failure, cause_of, is_outage
from evidencekit.core.tracing import events
from research_assistant.domain.run import PASSING, Event
from research_assistant.domain.watch import Shift, Watch
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant.services.spaces import Spaces
from research_assistant.store.queue import RunQueue

log = logging.getLogger(__name__)

MOST_FRUITLESS_STARTS = 10  # in a row, with no step finished: such a run is probably what kills its workers
MOST_UNENDED_SHIFTS = 6  # in a row: fewer, so that a deadly page is stopped before the runs beside it are
_RELAY_SECONDS = 0.3
_RESTING_SECONDS = 300
_FRUIT = ("step", "researched")


def shift_lease(watch_id: str) -> str:
    """Name the lease that is held throughout a queued shift."""
    return f"shift-{watch_id}"


class Jobs:
    """An error that leaves one of these methods makes the queue hand the job out again."""

    def __init__(self, spaces: Spaces) -> None:
        self._spaces = spaces
        self._under_way = 0
        self._resting = asyncio.Lock()

    async def rest_when_idle(self) -> None:
        """Now and then, let go of the local models, of idle connections and of what each robots.txt said."""
        while True:
            await asyncio.sleep(_RESTING_SECONDS)
            async with self._resting:
                if not self._under_way:
                    await self._spaces.close()
                    if models := self._spaces.operators.research.models:
                        await asyncio.to_thread(models.release)

    @asynccontextmanager
    async def _working(self) -> AsyncIterator[None]:
        async with self._resting:
            self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    async def run(self, owner: str, run_id: str) -> None:
        """Start a run, or go on from its checkpoint."""
        async with self._working():
            await self._run(owner, run_id)

    async def shift(self, owner: str, watch_id: str) -> None:
        """Run a watch's shift, if it is still due."""
        async with self._working():
            await self._shift(owner, watch_id)

    async def _run(self, owner: str, run_id: str) -> None:
        space = await asyncio.to_thread(self._spaces.of_owner, owner)
        service = space.research
        queue = RunQueue(service.uow.database)
        if not await asyncio.to_thread(queue.has, run_id):
            return
        with await asyncio.to_thread(service.runs.lock(run_id).holding):
            if not await asyncio.to_thread(queue.has, run_id):  # again: it may have ended before the lease was ours
                return
            if await asyncio.to_thread(_fruitless_starts, service, run_id) >= MOST_FRUITLESS_STARTS:
                await asyncio.to_thread(_give_up, service, run_id)
            else:
                await _work_on(service, queue, run_id)

    async def _shift(self, owner: str, watch_id: str) -> None:
        space = await asyncio.to_thread(self._spaces.of_owner, owner)
        ambient = space.ambient
        with suppress(LockTakenError), await asyncio.to_thread(space.research.uow.lease(shift_lease(watch_id)).holding):
            watch = await asyncio.to_thread(ambient.store.if_due, watch_id, stamp(ambient.clock()))
            if watch is None:
                return
            shift = await _shift_unless_deadly(ambient, watch)
            events.info("shift", extra={"user": space.user.name, "watch_id": watch_id, "outcome": shift.outcome})


async def _shift_unless_deadly(ambient: AmbientService, watch: Watch) -> Shift:
    """A page that kills its worker stays due, and would kill each of the others in turn."""
    runner = ambient.shifts
    mark = f"starts:{watch.id}"
    starts = int(await asyncio.to_thread(ambient.store.mark, mark) or 0)
    if starts >= MOST_UNENDED_SHIFTS:
        shift = await runner.fail(watch, Failure("error", f"its worker stopped {starts} times during this shift"))
    else:
        await asyncio.to_thread(ambient.store.set_mark, mark, str(starts + 1))
        shift = await runner.run(watch, await asyncio.to_thread(runner.wallet_is_empty))
    await asyncio.to_thread(ambient.store.drop_mark, mark)
    return shift


def _fruitless_starts(service: ResearchService, run_id: str) -> int:
    latest_first = reversed(service.runs.events(run_id))
    since = takewhile(lambda event: event.kind not in (*_FRUIT, "given_up"), latest_first)
    return sum(event.kind == "started" for event in since)


def _give_up(service: ResearchService, run_id: str) -> None:
    with service.uow:
        service.runs.add_event(run_id, Event("given_up", at=stamp(service.clock())))
        service.runs.mark(run_id, "crashed", f"its worker stopped {MOST_FRUITLESS_STARTS} times at the same step")


async def _work_on(service: ResearchService, queue: RunQueue, run_id: str) -> None:
    """Drive a run, while passing its progress to the servers and looking whether one has cancelled it."""
    passing: list[Event] = []

    def heard(event: Event) -> None:
        if event.kind in PASSING:
            passing[:] = [event]

    work = asyncio.create_task(service.drive(run_id, heard))
    try:
        while not (await asyncio.wait([work], timeout=_RELAY_SECONDS))[0]:
            if passing:
                await asyncio.to_thread(queue.set_progress, run_id, passing.pop())
            if await asyncio.to_thread(_is_cancelled, service, queue, run_id):
                break
    finally:
        work.cancel()
        await asyncio.wait([work])
        error = None if work.cancelled() else work.exception()
    if error and is_outage(error):
        raise error
    if error:
        log.warning("run %s crashed (%s)", run_id, cause_of(error))


def _is_cancelled(service: ResearchService, queue: RunQueue, run_id: str) -> bool:
    """A run that has just finished has no ticket either, and is left to clear its checkpoints away."""
    return not queue.has(run_id) and service.runs.get(run_id).status in ("running", "interrupted")
