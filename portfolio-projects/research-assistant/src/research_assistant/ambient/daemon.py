"""The resident loop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.housekeeping import Housekeeping
from research_assistant.ambient.model import Log, Shift, Watch
from research_assistant.ambient.outbox import Outbox
from research_assistant.ambient.shift import Shifts

AT_ONCE = 200  # shifts under way
_BEAT = timedelta(seconds=30)
_GRACE = 5.0  # seconds that shifts get to finish at a stop; what is cut off is found again


def is_running(lock: Path) -> bool:
    try:
        with FileLock(lock).acquire(timeout=0.1):
            return False
    except Timeout:
        return True


@dataclass
class AmbientDaemon:
    """`run` is the loop. With an injected clock, call `start` and then `tick(wait=True)` inside `residing`."""

    shifts: Shifts
    housekeeping: Housekeeping
    outbox: Outbox
    lock: Path
    recover: Callable[[bool], Awaitable[list[str]]]  # resumes orphaned runs: the watches' own, or the others
    collect_approvals: Callable[[], None]
    log: Log = lambda line: None
    _running: dict[str, asyncio.Task[Any]] = field(default_factory=dict)
    _beaten: datetime | None = None
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))

    @contextmanager
    def residing(self) -> Iterator[None]:
        try:
            held = FileLock(self.lock, thread_local=False).acquire(timeout=0.5)
        except Timeout:
            raise UsageError("a daemon is already running in this RESEARCH_HOME") from None
        with held:
            yield

    async def start(self) -> None:
        await asyncio.to_thread(self.housekeeping.check_absence, self.shifts.clock())
        await self._guarded(self._resume(True))
        self._spawn("recovery", self._resume(False))

    async def _resume(self, own: bool) -> None:
        for run_id in await self.recover(own):
            self.log(f"resumed orphaned run {run_id}")

    async def tick(self, *, wait: bool = False) -> list[Shift]:
        """Start each shift that is due and is not still running. With `wait`, finish them and deliver."""
        now, shifts = self.shifts.clock(), self.shifts
        if self._beaten is None or not timedelta() <= now - self._beaten < _BEAT:
            await asyncio.to_thread(self.housekeeping.beat, now)
            await asyncio.to_thread(self.collect_approvals)
            if not self._running:
                await shifts.watcher.close()  # drops idle connections, and lets robots.txt be read afresh
            self._beaten = now
        # While shifts are queueing, another could only join the queue; looking would make a large sweep quadratic.
        looks = shifts.rules.schedules and len(self._running) <= AT_ONCE
        due = await asyncio.to_thread(shifts.store.due, stamp(now), set(self._running)) if looks else []
        held = bool(due) and await asyncio.to_thread(shifts.wallet_is_empty)
        started = [self._spawn(watch.id, self._shift(watch, held)) for watch in due]
        if wait:
            await asyncio.gather(*self._running.values())
            await self.outbox.flush()
            return [shift for task in started if (shift := task.result())]
        if "outbox" not in self._running:
            self._spawn("outbox", self.outbox.flush())
        return []

    async def _shift(self, watch: Watch, held: bool) -> Shift:
        async with self._slots:
            shift = await self.shifts.run(watch, held)
        if shift.outcome != "no_change":
            self.log(f"{shift.at} {shift.watch}: {shift.outcome}, {shift.level}: {shift.reason}")
        return shift

    def _spawn(self, name: str, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._running[name] = task = asyncio.create_task(self._guarded(work))
        task.add_done_callback(lambda _: self._running.pop(name, None))
        return task

    async def _guarded(self, work: Coroutine[Any, Any, Any]) -> Any:
        try:
            return await work
        except Exception as error:  # a boundary: even a full disk must not end the loop
            self.log(f"error, carrying on: {error!r}")
            return None

    async def run(self, stop: asyncio.Event, pause: float = 1.0) -> None:
        """Short pauses against the wall clock, so that a suspend or a new watch is noticed at once."""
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
                await self.shifts.watcher.close()
