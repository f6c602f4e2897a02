"""The daemon's loop. All of its state is in SQLite, so it can recover from being killed at any line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from ambient_lessons.l00.story import HOUR, StoryClock
from ambient_lessons.l01.scheduler import Due, Schedule
from ambient_lessons.l02.watcher import Watch
from ambient_lessons.l04.proactivity import Channel, Quota
from ambient_lessons.l06.shift import Memory, Outcome, Result
from ambient_lessons.l06.store import Shift, Store
from coursekit.mock import Tally

MAX_ATTEMPTS = 3  # a shift that kills the process would otherwise do so at every start


@dataclass(frozen=True)
class Job:
    watch: Watch
    schedule: Schedule


@dataclass
class Daemon:
    store: Store
    jobs: list[Job]
    work: Callable[[Watch, Memory | None], Result]
    usage: Tally  # of the model that `work` uses
    quota: Quota = field(default_factory=Quota)

    def run(self, wait: Callable[[], bool]) -> None:
        """`wait` lets time pass, and returns False to stop. Outside the story: `lambda: not stop.wait(60)`."""
        self.recover()
        self.tick()
        while wait():
            self.tick()

    def recover(self) -> None:
        """Run orphaned shifts again. We have only just started, so a running one belongs to a process that died."""
        for job in self.jobs:
            for shift in self.store.shifts(job.watch.name):
                if shift.status != "running":
                    continue
                if shift.attempts >= MAX_ATTEMPTS:
                    self.give_up(shift, f"the process died in it {shift.attempts} times", tokens=0)
                else:
                    self.perform(job, shift)

    def tick(self) -> None:
        """Run each shift that is due."""
        for job in self.jobs:
            if shift := self.claim(job):
                self.perform(job, shift)

    def due(self, job: Job, history: list[Shift]) -> Due | None:
        last_slot = history[-1].slot if history else -1
        return job.schedule.due(last_slot, self.store.clock())

    def claim(self, job: Job) -> Shift | None:
        """Mark the shift that is due as running, and return it. Return None if there is nothing to run."""
        with self.store.transaction():
            history = self.store.shifts(job.watch.name)
            due = self.due(job, history)
            if due is None:
                return None
            if any(shift.status == "running" for shift in history):
                self.store.open_shift(job.watch.name, due, "skipped")
                return None
            return self.store.open_shift(job.watch.name, due, "running")

    def perform(self, job: Job, shift: Shift) -> None:
        """Do a claimed shift's work, and record how it ended."""
        self.store.count_attempt(shift)
        before = self.usage.tokens
        try:
            result = self.work(job.watch, self.store.recall(shift.watch))
        except Exception as error:  # the boundary: one shift's bug must not end every watch
            self.give_up(shift, f"{type(error).__name__}: {error}", self.usage.tokens - before)
        else:
            self.commit(shift, result, self.usage.tokens - before)

    def commit(self, shift: Shift, result: Result, tokens: int) -> None:
        """Save the snapshot, post the message and close the shift, in one transaction."""
        store = self.store
        note = result.title
        with store.transaction():
            if result.outcome is Outcome.SOURCE_FAILED:
                store.trouble(shift.watch, result.title)
            else:
                store.all_clear(shift.watch)
            if result.memory:
                store.remember(shift.watch, result.memory)
            if result.grade:
                note = f"{result.grade.level}: {result.grade.reason}"
                notified = [message.at for message in store.messages(Channel.NOTIFY)]
                channel = self.quota.route(result.grade.level, store.clock(), notified)
                if channel:
                    key = f"shift:{shift.watch}:{shift.slot}"
                    store.post(key, channel, shift.watch, result.title, f"{result.body}\n({note})")
            store.close_shift(shift, "done", result.outcome.value, note, tokens)

    def give_up(self, shift: Shift, why: str, tokens: int) -> None:
        with self.store.transaction():
            self.store.trouble(shift.watch, f"A shift crashed: {why}")
            self.store.close_shift(shift, "crashed", "", why, tokens)


def until(clock: StoryClock, end: datetime, step: timedelta = HOUR) -> Callable[[], bool]:
    """The story's way to wait: move the clock, and stop at `end`."""

    def wait() -> bool:
        if clock.now + step > end:
            return False
        clock.now += step
        return True

    return wait
