"""Run a configuration through the story, then score it from what the inbox, the server and the model recorded."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from itertools import groupby

from ambient_lessons.l00.baseline import SourceError, full_report
from ambient_lessons.l00.story import EVENTS, NAME, TOPIC, WEEK, Event, Story, StoryClock, at, day_of
from ambient_lessons.l01.scheduler import Scheduler
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l05.inbox import Message
from ambient_lessons.l06.child import daily
from ambient_lessons.l06.daemon import Daemon, until
from ambient_lessons.l06.shift import Worker
from ambient_lessons.l06.store import Store
from ambient_lessons.l07.steward import Limits, Steward
from coursekit.mock import Model

AWAY = at(2, 12), at(4, 8)  # in the absence run, nothing runs between these
OLD_NEWS = "runs on 64-bit Linux"  # never changes, so a message that repeats it is a whole report


@dataclass(frozen=True)
class Config:
    name: str
    scheduled: bool = True
    watcher: bool = True
    incremental: bool = True
    grading: bool = True
    limits: Limits | None = None


EVERYTHING = Config("everything on", limits=Limits())
LADDER = (
    Config("by hand", scheduled=False, watcher=False),
    Config("cron", watcher=False),
    Config("+ watcher", grading=False),
    Config("+ grading"),
    EVERYTHING,
)


@dataclass(frozen=True)
class Trace:
    """All that scoring may see. It does not say which configuration made it."""

    messages: list[Message]
    visits: list[tuple[datetime, int]]
    tokens: int
    asked: int  # how often the person had to start the work

    def on(self, channel: Channel) -> list[Message]:
        return [message for message in self.messages if message.channel is channel]


def report_daily(config: Config, model: Model, url: str, store: Store, wait: Callable[[], bool]) -> int:
    """Lesson 00's full report, started by a person at 09:00 or by lesson 01's scheduler."""
    schedule = daily(url).schedule
    scheduler = Scheduler(schedule, store.clock)
    asked = 0
    while True:
        if config.scheduled:
            if scheduler.poll():
                post_full_report(model, url, store, by_person=False)
        elif store.clock().hour == schedule.anchor.hour:
            asked += 1
            post_full_report(model, url, store, by_person=True)
        if not wait():
            return asked


def post_full_report(model: Model, url: str, store: Store, by_person: bool) -> None:
    key = store.clock().isoformat()
    try:
        report = full_report(model, TOPIC, url)
    except SourceError as error:
        if by_person:  # a person sees the error on their screen; cron's goes to a log
            store.post(key, Channel.ALERT, NAME, str(error))
    else:
        store.post(key, Channel.NOTIFY, NAME, "Full report", report)


def live(config: Config, model: Model, days: Sequence[int] = WEEK, away: bool = False) -> Trace:
    """Replay these days under one configuration. With `away`, nothing runs during AWAY."""
    clock = StoryClock()
    end = at(len(days), 23)
    stretches = [(at(1), AWAY[0]), (AWAY[1], end)] if away else [(at(1), end)]
    work = Worker(model, config.incremental, config.grading).shift
    before = model.usage.tokens
    asked = 0
    with Story(clock, days) as story, closing(Store(":memory:", clock)) as store:
        jobs = [daily(story.page_url)]
        for start, stop in stretches:
            clock.now = start
            if not config.watcher:
                asked += report_daily(config, model, story.page_url, store, until(clock, stop))
            elif config.limits:
                Steward(store, jobs, work, model.usage, limits=config.limits).run(until(clock, stop))
            else:
                Daemon(store, jobs, work, model.usage).run(until(clock, stop))
        return Trace(store.messages(), story.visits, model.usage.tokens - before, asked)


def first_told(trace: Trace, event: Event) -> Message | None:
    return next((message for message in trace.messages if event.words in message.body), None)


def surfaced(trace: Trace) -> tuple[int, int]:
    """How many changes were pointed out, and how many arrived buried in a whole report."""
    firsts = [first_told(trace, event) for event in EVENTS]
    told = [message for message in firsts if message]
    buried = [message for message in told if OLD_NEWS in message.body]
    return len(told) - len(buried), len(buried)


def worthwhile(trace: Trace) -> int:
    """The interruptions that brought a major change for the first time."""
    firsts = [first_told(trace, event) for event in EVENTS if event.level == "major"]
    useful = [message for message in trace.on(Channel.NOTIFY) if message in firsts]
    return len(useful)


def outages(trace: Trace) -> list[set[int]]:
    """The days of each unbroken run of failed requests in the server's log."""
    found = []
    for failed, visits in groupby(trace.visits, key=lambda visit: visit[1] != HTTPStatus.OK):
        if failed:
            found.append({day_of(when) for when, _ in visits})
    return found


def silent_failures(trace: Trace) -> int:
    """How many outages passed with no alert about the watch."""
    alerted_days = {day_of(alert.at) for alert in trace.on(Channel.ALERT) if alert.watch == NAME}
    silent = [days for days in outages(trace) if days.isdisjoint(alerted_days)]
    return len(silent)


def absence_noticed(present: Trace, absent: Trace) -> bool:
    """The two runs differ only in the absence, so an extra alert is about that."""
    return len(absent.on(Channel.ALERT)) > len(present.on(Channel.ALERT))


def days_late(trace: Trace, event: Event, days: Sequence[int] = WEEK) -> int | None:
    """The days from a change to the first message about it; None if there was no such message."""
    message = first_told(trace, event)
    if message is None:
        return None
    published = next(day for day, page in enumerate(days, 1) if page >= event.page)
    return day_of(message.at) - published


@dataclass(frozen=True)
class Score:
    asked: int
    surfaced: int
    buried: int
    interruptions: int
    worthwhile: int
    silent_failures: int
    tokens: int
    absence_noticed: bool


def score(config: Config, model: Model) -> Score:
    trace = live(config, model)
    pointed_out, buried = surfaced(trace)
    return Score(
        asked=trace.asked,
        surfaced=pointed_out,
        buried=buried,
        interruptions=len(trace.on(Channel.NOTIFY)),
        worthwhile=worthwhile(trace),
        silent_failures=silent_failures(trace),
        tokens=trace.tokens,
        absence_noticed=absence_noticed(trace, live(config, model, away=True)),
    )
