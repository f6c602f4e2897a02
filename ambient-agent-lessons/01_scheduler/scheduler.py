"""A schedule is a fixed grid of numbered slots. All that must be remembered is the last slot served."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ambient_lessons.l00.story import Clock


@dataclass(frozen=True)
class Due:
    slot: int
    missed: int  # earlier slots that were never run; this one shift catches up for all of them


@dataclass(frozen=True)
class Schedule:
    """Slot n begins at `anchor + n * every`, however long or late any shift was."""

    anchor: datetime
    every: timedelta

    def __post_init__(self) -> None:
        if self.anchor.utcoffset() is None:
            raise ValueError("the anchor needs a time zone")
        if self.every <= timedelta(0):
            raise ValueError("the interval must be positive")

    def time_of(self, slot: int) -> datetime:
        # In UTC, because Python adds to a local time by the wall clock, and some days have 23 hours.
        return self.anchor.astimezone(UTC) + slot * self.every

    def slot_at(self, now: datetime) -> int:
        return (now - self.time_of(0)) // self.every

    def due(self, last: int, now: datetime) -> Due | None:
        """Return the slot to run at `now`, if any, when `last` was the last slot served (-1 before the first)."""
        slot = self.slot_at(now)
        if slot <= last:
            return None
        return Due(slot, missed=slot - last - 1)


@dataclass
class Scheduler:
    """Says when a shift is due. The caller supplies the clock and does the sleeping."""

    schedule: Schedule
    clock: Clock
    last: int = -1

    def poll(self) -> Due | None:
        """Return the slot that is due, if any, and remember it so that it is not returned again."""
        due = self.schedule.due(self.last, self.clock())
        if due:
            self.last = due.slot
        return due

    def until_next(self) -> timedelta:
        """Return how long to sleep until the next slot begins."""
        wait = self.schedule.time_of(self.last + 1) - self.clock()
        return max(timedelta(0), wait)
