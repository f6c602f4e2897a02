"""What one worker at a time does for all: take dead workers' jobs back, queue the shifts that are due, deliver."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from procrastinate import App
from procrastinate.exceptions import ConnectorException

from evidencekit.core.clock import stamp
from evidencekit.core.locks import LockTakenError
from evidencekit.core.outcomes import cause_of, is_outage
from evidencekit.core.ownership import OPERATOR
from research_assistant.domain.run import SHIFT_RUN
from research_assistant.services.jobs import shift_lease
from research_assistant.services.residents import watching_spaces
from research_assistant.services.spaces import Space, Spaces
from research_assistant.store.queue import SHIFTS, RunQueue

log = logging.getLogger(__name__)

_ROUND_SECONDS = 1
_BEAT_SECONDS = 30
_ABANDONED_AFTER = timedelta(hours=1)  # until then, a shift that was killed comes back for its own run


class Scheduler:
    """Each worker has one. Whichever holds the daemon's lease does the work, and the others wait to take over."""

    def __init__(self, spaces: Spaces, queue: App) -> None:
        self._spaces = spaces
        self._queue = queue
        self._service = spaces.operators.research
        self._deliveries: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Go on until cancelled."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._whenever_free("reclaiming", self._reclaim))
            group.create_task(self._whenever_free("daemon", self._schedule))

    async def _whenever_free(self, lease: str, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                with suppress(LockTakenError), await asyncio.to_thread(self._service.uow.lease(lease).holding):
                    await work()
            except Exception as error:  # a boundary: the lease is given up, and tried for again
                log.warning("scheduling was interrupted (%s)", cause_of(error))
            await asyncio.sleep(_ROUND_SECONDS)

    async def _reclaim(self) -> None:
        manager = self._queue.job_manager
        for job in await manager.get_stalled_jobs(seconds_since_heartbeat=self._service.settings.worker_timeout):
            with suppress(ConnectorException):  # its worker was only slow, and has finished it
                await manager.retry_job(job)

    async def _schedule(self) -> None:
        beaten = -float(_BEAT_SECONDS)
        while True:
            spaces = await asyncio.to_thread(watching_spaces, self._spaces)
            if time.monotonic() - beaten >= _BEAT_SECONDS:
                await asyncio.to_thread(self._beat_for_all, spaces)
                beaten = time.monotonic()
            if self._spaces.operators.ambient.rules.schedules:
                await self._queue_due_shifts(set(spaces))
            await self._deliver()
            await asyncio.sleep(_ROUND_SECONDS)

    def _beat_for_all(self, watching: dict[str, Space]) -> None:
        chores = [(_beat, space) for space in {OPERATOR: self._spaces.operators, **watching}.values()]
        chores += [(_adopt_orphans, self._spaces.of_owner(owner)) for owner in self._service.uow.overview.unticketed()]
        for chore, space in chores:
            try:
                chore(space)
            except Exception as error:  # a boundary: one person's trouble must not stop everyone's watches
                if is_outage(error):
                    raise
                log.warning("the chores for %s failed (%s)", space.user.name, cause_of(error))

    async def _queue_due_shifts(self, owners: set[str]) -> None:
        taken = await self._watches_in_hand()
        due = await asyncio.to_thread(self._service.uow.overview.due_watches, stamp(self._service.clock()))
        ahead: Counter[str] = Counter()  # everyone's first shift goes before anyone's second
        jobs = []
        for owner, watch_id in due:
            ahead[owner] += 1
            if owner in owners and watch_id not in taken:
                task = self._queue.configure_task(SHIFTS, priority=-ahead[owner])
                jobs.append(task.make_new_job(owner=owner, watch_id=watch_id))
        if jobs:
            await self._queue.job_manager.batch_defer_jobs_async(jobs)

    async def _watches_in_hand(self) -> set[str]:
        """Return the watches whose shifts wait, or are with a worker that is alive."""
        taken = set()
        for job in await self._queue.job_manager.list_jobs_async(queue=SHIFTS):
            watch_id = str(job.task_kwargs["watch_id"])
            lease = self._service.uow.lease(shift_lease(watch_id))
            if job.status == "todo" or await asyncio.to_thread(lease.is_held):
                taken.add(watch_id)
        return taken

    async def _deliver(self) -> None:
        """A slow address must hold up neither the shifts nor anyone else's messages."""
        for owner, task in list(self._deliveries.items()):
            if task.done():
                del self._deliveries[owner]
                if not task.cancelled() and (error := task.exception()):
                    log.warning("a delivery failed (%s)", cause_of(error))
        owners = await asyncio.to_thread(self._service.uow.overview.with_deliveries, stamp(self._service.clock()))
        for owner in owners - self._deliveries.keys():
            space = await asyncio.to_thread(self._spaces.of_owner, owner)
            self._deliveries[owner] = asyncio.create_task(space.ambient.outbox.flush())


def _beat(space: Space) -> None:
    space.ambient.housekeeping.beat(space.ambient.clock())
    space.ambient.collect_approvals()


def _adopt_orphans(space: Space) -> None:
    """Queue the runs that died outside the queue. One from a command line is left to it, where its files are."""
    long_ago = stamp(space.research.clock() - _ABANDONED_AFTER)
    for run in space.research.history.orphans():
        is_wanted = run.created_at < long_ago if run.run_id.startswith(SHIFT_RUN) else run.request.is_remote
        if is_wanted:
            RunQueue(space.research.uow.database).add(run.run_id)
