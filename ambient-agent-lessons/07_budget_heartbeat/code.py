# %% [markdown]
# # A daily budget, backoff and a heartbeat
# Lesson 06's daemon survives. It can still spend without limit, poll an unchanging page for ever, and be down
# for days without telling you. Each experiment runs first without the mechanism, then with it.

# %%
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from ambient_lessons.l00.story import DAY, HOUR, NAME, START, TOPIC, Story, StoryClock, at, day_of, stamp
from ambient_lessons.l01.scheduler import Schedule
from ambient_lessons.l02.watcher import Watch
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l06.child import daily
from ambient_lessons.l06.daemon import Job, until
from ambient_lessons.l06.shift import Worker
from ambient_lessons.l06.store import Store
from ambient_lessons.l07.steward import Limits, Steward, is_alive
from coursekit.lesson import Options, heading, pages_of, run, table
from coursekit.pages import PageServer


def steward(options: Options, store: Store, job: Job, limits: Limits) -> Steward:
    worker = Worker(options.model(colleague()))
    return Steward(store, [job], worker.shift, worker.model.usage, limits=limits)


# %% [markdown]
# ## The daily budget
# The site adds a line that our noise patterns don't know, and the watch runs every hour.


# %%
@dataclass(frozen=True)
class NoisyDay:
    shifts: int
    tokens: int
    alerts: list[str]
    resumed: bool  # whether the page was read again at midnight


def restless_page(options: Options, budget: int | None) -> NoisyDay:
    html = (pages_of("ambient/00") / "day1.html").read_text("utf-8")
    clock = StoryClock()
    routes = {"/": lambda _: html.replace("</main>", f"<p>Readers online now: {100 + clock().hour}</p></main>")}
    with PageServer(routes) as server, closing(Store(":memory:", clock)) as store:
        job = Job(Watch(NAME, server.url, TOPIC), Schedule(START, HOUR))
        daemon = steward(options, store, job, Limits(daily_tokens=budget))
        daemon.run(until(clock, at(1, 23)))
        looks, spent = len(server.log), daemon.usage.tokens
        clock.now = at(2, 0)
        daemon.tick()
        alerts = [alert.title for alert in store.messages(Channel.ALERT)]
        return NoisyDay(looks, spent, alerts, resumed=len(server.log) > looks)


def wallet(options: Options) -> None:
    heading("The daily budget")
    budget = 3000
    free, capped = restless_page(options, None), restless_page(options, budget)
    table(
        ["Daily budget", "Shifts on day 1", f"Tokens ({options.label})", "Alerts"],
        [
            [name, day.shifts, day.tokens, "; ".join(day.alerts) or "-"]
            for name, day in (("none", free), (budget, capped))
        ],
    )
    options.claim(
        free.tokens > budget and not free.alerts, f"with no budget, noise cost {free.tokens} tokens, unreported"
    )
    over = capped.tokens - budget
    options.claim(budget <= capped.tokens < free.tokens, f"the last shift was not cut off: it went {over} over")
    options.claim(len(capped.alerts) == 1 and capped.resumed, "one alert, and the watch resumes at midnight")


if __name__ == "__main__":
    run(wallet)


# %% [markdown]
# ## Backoff, and its price
# For each cap, a quiet month. Then the month again, with the reversal on the first day of its longest gap.


# %%
def month(options: Options, cap: int, days: Sequence[int]) -> tuple[list[int], list[datetime]]:
    clock = StoryClock()
    with Story(clock, days) as story, closing(Store(":memory:", clock)) as store:
        daemon = steward(options, store, daily(story.page_url), Limits(max_stride=cap, absence=None))
        daemon.run(until(clock, at(30), DAY))
        return [day_of(when) for when, _ in story.visits], [message.at for message in store.messages(Channel.NOTIFY)]


def backoff(options: Options) -> None:
    heading("Backoff")
    rows = []
    for cap in (1, 2, 4, 8):
        looks, _ = month(options, cap, [1])
        gap_start, _ = max(pairwise(looks), key=lambda pair: pair[1] - pair[0])
        worst = gap_start + 1
        _, told = month(options, cap, [1] * (worst - 1) + [4])
        late = day_of(told[0]) - worst if told else "never"
        rows.append((cap, len(looks), " ".join(map(str, looks[:6])) + " ...", worst, late))
    table(["Cap", "Looks in 30 days", "On days", "Reversal on day", f"Days late ({options.label})"], rows)
    options.claim(rows[2][1] < rows[0][1], f"a cap of 4 cuts {rows[0][1]} looks to {rows[2][1]}")
    options.claim(all(row[4] == row[0] - 1 for row in rows), f"and its price is a reversal told {rows[2][4]} days late")


if __name__ == "__main__":
    run(backoff)


# %% [markdown]
# ## The heartbeat
# The daemon stops at noon on day 2, and is started again at 08:00 on day 4.


# %%
def away(options: Options, limits: Limits) -> tuple[list[str], bool, list[list[str]]]:
    clock = StoryClock()
    with Story(clock) as story, closing(Store(":memory:", clock)) as store:
        steward(options, store, daily(story.page_url), limits).run(until(clock, at(2, 12)))
        clock.now = at(3, 12)
        alive = is_alive(store, 3 * HOUR)
        clock.now = at(4, 8)
        steward(options, store, daily(story.page_url), limits).run(until(clock, at(6, 0)))
        alerts = [f"{stamp(alert.at)} {alert.title}" for alert in store.messages(Channel.ALERT) if alert.watch != NAME]
        reports = [[note.title, note.body] for note in store.messages(Channel.DIGEST) if note.watch != NAME]
    return alerts, alive, reports


def heartbeat(options: Options) -> None:
    heading("The heartbeat")
    unaware, _, _ = away(options, Limits(absence=None))
    alerts, alive, reports = away(options, Limits())
    table(
        ["Absence check", "Alerts about the daemon"],
        [["off", "; ".join(unaware) or "-"], ["on", "; ".join(alerts) or "-"]],
    )
    options.claim(not unaware and len(alerts) == 1, "only with the check does the restart report its downtime")
    options.claim(not alive, "an outside monitor could already tell on day 3")
    heading("The daily reports")
    table(["Title", f"Body ({options.label})"], reports)
    options.claim(len(reports) == 5 and reports[2][1].startswith("shifts 0"), "even the day with no shift is reported")


if __name__ == "__main__":
    run(heartbeat)
