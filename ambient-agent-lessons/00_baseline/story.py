"""Five days in the life of one page, about a fictional database. Every lesson watches it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from coursekit.lesson import pages_of
from coursekit.pages import PageServer, Reply, Request

Clock = Callable[[], datetime]  # always returns an aware datetime

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
START = datetime(2027, 3, 1, 9, tzinfo=UTC)
NAME = "quillstore"
PATH = "/quillstore/support"
TOPIC = "How long is Quillstore 3 supported, and is it safe to keep running?"

WEEK = (1, 2, 3, 4, 5)  # which of test_pages/dayN.html is served on each day
OUTAGE = 5  # this page comes with status 503
PLOT = ("a first look", "a quiet day", "a small update", "a reversal", "the source fails")


@dataclass(frozen=True)
class Event:
    """The answer key. Only scoring may read it: no agent and no mock does."""

    page: int
    level: str
    words: str


UPDATE = Event(3, "minor", "adds a progress bar")
REVERSAL = Event(4, "major", "support now ends on 30 June 2027")
EVENTS = (UPDATE, REVERSAL)


def at(day: int, hour: int = 9, minute: int = 0) -> datetime:
    return START.replace(hour=hour, minute=minute) + (day - 1) * DAY


def day_of(moment: datetime) -> int:
    return (moment.astimezone(UTC).date() - START.date()).days + 1


def stamp(moment: datetime) -> str:
    return f"day {day_of(moment)} {moment.astimezone(UTC):%H:%M}"


@dataclass
class StoryClock:
    """A clock that moves only when `now` is set."""

    now: datetime = START

    def __call__(self) -> datetime:
        return self.now


class Story(PageServer):
    """One URL, whose content depends on the clock's day. After the last of `days`, that page stays."""

    def __init__(self, clock: Clock, days: Sequence[int] = WEEK, pages: Path | None = None) -> None:
        super().__init__({PATH: self._today})
        self.clock = clock
        self.days = days
        self.pages = pages or pages_of("ambient/00")
        self.page_url = self.url + PATH
        self.visits: list[tuple[datetime, int]] = []  # when, and with which status

    def _today(self, _: Request) -> Reply:
        now = self.clock()
        day = max(1, day_of(now))
        page = self.days[day - 1] if day <= len(self.days) else self.days[-1]
        status = 503 if page == OUTAGE else 200
        self.visits.append((now, status))
        return Reply((self.pages / f"day{page}.html").read_bytes(), status)
