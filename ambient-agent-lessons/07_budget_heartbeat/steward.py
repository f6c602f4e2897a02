"""Lesson 06's daemon, with a daily token budget, backoff, a heartbeat and a daily report."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from ambient_lessons.l00.story import DAY, HOUR
from ambient_lessons.l01.scheduler import Due
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l06.daemon import Daemon, Job
from ambient_lessons.l06.shift import Outcome
from ambient_lessons.l06.store import Shift, Store

ITSELF = "daemon"  # the "watch" of messages about the daemon


@dataclass(frozen=True)
class Limits:
    daily_tokens: int | None = 20_000
    max_stride: int = 4  # a quiet source is read at least every fourth slot; 1 means no backoff
    absence: timedelta | None = 3 * HOUR  # must be longer than the slowest tick


def stride(history: list[Shift], cap: int) -> int:
    """Return how many slots after the last shift the next one is due."""
    quiet_in_a_row = 0
    for shift in reversed(history):
        if shift.outcome != Outcome.NO_CHANGE:  # a change ends the streak, and so does a failure
            break
        quiet_in_a_row += 1
    doubled: int = 2**quiet_in_a_row
    return min(doubled, cap)


def last_beat(store: Store) -> datetime | None:
    beat = store.get("heartbeat")
    return datetime.fromisoformat(beat) if beat else None


def is_alive(store: Store, within: timedelta) -> bool:
    """Say whether the heartbeat is recent. Call it from another process: a dead daemon cannot report itself."""
    beat = last_beat(store)
    return beat is not None and store.clock() - beat <= within


@dataclass
class Steward(Daemon):
    limits: Limits = field(default_factory=Limits)

    def due(self, job: Job, history: list[Shift]) -> Due | None:
        last_slot = -1
        if history:
            # Slots that backoff leaves out count as served, so they are not reported as missed.
            left_out = stride(history, self.limits.max_stride) - 1
            last_slot = history[-1].slot + left_out
        due = job.schedule.due(last_slot, self.store.clock())
        if due and self.can_afford():
            return due
        return None

    def can_afford(self) -> bool:
        """Say whether today's budget allows another shift, and alert if not. A shift that is held stays due."""
        today = self.quota.day(self.store.clock())
        budget = self.limits.daily_tokens
        spent = sum(shift.tokens for shift in self.shifts_on(today))
        if budget is None or spent < budget:
            return True
        title = f"Spent {spent} of {budget} tokens; no more shifts today"
        self.store.post(f"budget:{today}", Channel.ALERT, ITSELF, title)
        return False

    def tick(self) -> None:
        self.beat()
        super().tick()

    def beat(self) -> None:
        """Write the heartbeat, after dealing with the time since the last one."""
        now = self.store.clock()
        last = last_beat(self.store)
        with self.store.transaction():
            if last:
                self.alert_if_absent(last, now)
                self.report_finished_days(last, now)
            self.store.put("heartbeat", now.isoformat())

    def alert_if_absent(self, last: datetime, now: datetime) -> None:
        gap = now - last
        if self.limits.absence and gap > self.limits.absence:
            title = f"Away for {gap // HOUR} hours; nothing was watched"
            self.store.post(f"absence:{last.isoformat()}", Channel.ALERT, ITSELF, title)

    def report_finished_days(self, last: datetime, now: datetime) -> None:
        day = self.quota.day(last)
        while day < self.quota.day(now):
            self.store.post(f"report:{day}", Channel.DIGEST, ITSELF, f"Daily report, {day}", self.report(day))
            day += DAY

    def report(self, day: date) -> str:
        shifts = self.shifts_on(day)
        failed = [shift for shift in shifts if shift.status == "crashed" or shift.outcome == Outcome.SOURCE_FAILED]
        notified = [message for message in self.store.messages(Channel.NOTIFY) if self.quota.day(message.at) == day]
        tokens = sum(shift.tokens for shift in shifts)
        return f"shifts {len(shifts)}, failed {len(failed)}, interruptions {len(notified)}, tokens {tokens}"

    def shifts_on(self, day: date) -> list[Shift]:
        started = [shift for shift in self.store.shifts() if shift.status != "skipped"]
        return [shift for shift in started if self.quota.day(shift.at) == day]
