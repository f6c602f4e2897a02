"""The resident loop."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from evidencekit.core.locks import Lock, LockTakenError, as_lock
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.deliver.housekeeping import Housekeeping
from research_assistant.ambient.deliver.outbox import Outbox
from research_assistant.ambient.shift import ShiftRunner
from research_assistant.domain.watch import Log, Shift, Watch

logger = logging.getLogger(__name__)

AT_ONCE = 200  # shifts under way
_LOCK_SECONDS = 0.5  # `daemon status` tries the lock for an instant
_BEAT = timedelta(seconds=30)
_GRACE = 5.0  # seconds that shifts get to finish at a stop; what is cut off is found again


@dataclass
class AmbientDaemon:
    """Runs each watch's shifts as they fall due.

    `run` is the loop. With an injected clock, call `start` and then `tick(wait=True)` inside `residing`.
    """

    shifts: ShiftRunner
    housekeeping: Housekeeping
    outbox: Outbox
    lock: Lock | Path
    recover: Callable[[bool], Awaitable[list[str]]]  # resumes orphaned runs: the watches' own, or the others
    collect_approvals: Callable[[], None]
    log: Log = lambda line: None
    _running: dict[str, asyncio.Task[Any]] = field(default_factory=dict)
    _beaten: datetime | None = None
    _has_worked: bool = False  # since it last let go of the local models
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))

    @contextmanager
    def residing(self) -> Iterator[None]:
        """Be the one daemon of this home."""
        try:
            holding = as_lock(self.lock).holding(_LOCK_SECONDS)
        except LockTakenError:
            raise UsageError("a daemon is already running in this RESEARCH_HOME") from None
        with holding:
            yield

    async def start(self) -> None:
        """Own up to any absence, and resume what a dead process left: the shifts' runs before any new shift."""
        await asyncio.to_thread(self.housekeeping.check_absence, self.shifts.clock())
        await self._guarded(self._resume(own=True))
        self._spawn("recovery", self._resume(own=False))

    async def _resume(self, own: bool) -> None:
        for run_id in await self.recover(own):
            self._has_worked = True
            self.log(f"resumed orphaned run {run_id}")

    async def tick(self, *, wait: bool = False) -> list[Shift]:
        """Start each shift that is due and is not still running. With `wait`, finish them and deliver."""
        await self._beat()
        if self._has_worked and not self._running:
            await asyncio.to_thread(self.shifts.release_models)
            self._has_worked = False
        started = await self._start_due()
        if not wait:
            if "outbox" not in self._running:
                self._spawn("outbox", self.outbox.flush())
            return []
        await asyncio.gather(*self._running.values())
        await self.outbox.flush()
        return [task.result() for task in started if task.result()]

    async def _beat(self) -> None:
        now = self.shifts.clock()
        if self._beaten and self._beaten <= now < self._beaten + _BEAT:
            return
        await asyncio.to_thread(self.housekeeping.beat, now)
        await asyncio.to_thread(self.collect_approvals)
        if not self._running:
            await self.shifts.rest()
        self._beaten = now

    async def _start_due(self) -> list[asyncio.Task[Any]]:
        # While shifts are queueing, another could only join the queue; looking would make a large sweep quadratic.
        if len(self._running) > AT_ONCE:
            return []
        due = await asyncio.to_thread(self.shifts.due, set(self._running))
        if not due:
            return []
        held = await asyncio.to_thread(self.shifts.wallet_is_empty)
        return [self._spawn(watch.id, self._shift(watch, held)) for watch in due]

    async def _shift(self, watch: Watch, held: bool) -> Shift:
        async with self._slots:
            shift = await self.shifts.run(watch, held)
        self._has_worked = self._has_worked or shift.outcome != "no_change" or bool(shift.changes)
        if shift.outcome != "no_change":
            self.log(f"{shift.at} {shift.watch}: {shift.outcome}, {shift.level}: {shift.reason}")
        return shift

    def _spawn(self, name: str, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(self._guarded(work))
        self._running[name] = task
        task.add_done_callback(lambda _: self._running.pop(name, None))
        return task

    async def _guarded(self, work: Coroutine[Any, Any, Any]) -> Any:
        try:
            return await work
        except Exception as error:  # a boundary: even a full disk must not end the loop
            logger.info("the daemon's work failed", exc_info=True)
            self.log(f"error, carrying on: {error!r}")
            return None

    async def run(self, stop: asyncio.Event, pause: float = 1.0) -> None:
        """Loop until `stop` is set. The pauses are short, so that a suspend or a new watch is noticed at once."""
        with self.residing():
            try:
                await self.start()
                while not stop.is_set():
                    await self._guarded(self.tick())
                    with suppress(TimeoutError):
                        await asyncio.wait_for(stop.wait(), pause)
                if self._running:
                    await asyncio.wait(self._running.values(), timeout=_GRACE)
            finally:
                for task in self._running.values():
                    task.cancel()
                await asyncio.gather(*self._running.values(), return_exceptions=True)
                await self.shifts.rest()
