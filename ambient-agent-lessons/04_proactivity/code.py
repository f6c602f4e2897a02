# %% [markdown]
# # Deciding when to notify
# One change a day is easy to bear. So here is a busy day at Quillstore, with one real change every hour.

# %%
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from ambient_lessons.l00.story import TOPIC, at
from ambient_lessons.l03.incremental import Finding
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel, Level, Quota, grade
from coursekit.lesson import Options, heading, run, table
from coursekit.mock import MockModel, Model

# The hour, the news, and whether the story means it to be urgent. The grader sees only the news.
BUSY_DAY = [
    (9, "Quillstore 3.8.2 adds a progress bar.", False),
    (10, "The forum has a new colour scheme.", False),
    (11, "Quillstore 3 is no longer supported after June.", True),
    (12, "Quillstore 4.2 speeds up joins.", False),
    (13, "Quillstore 3.8.3 is a security fix for logins.", True),
    (14, "The Quillstore 3 manual has a new index.", False),
    (15, "Quillstore 3.8.3 is withdrawn: it can lose data.", True),
    (16, "Quillstore 3 licence keys expire tonight.", True),
]
URGENT = [hour for hour, _, urgent in BUSY_DAY if urgent]


@dataclass(frozen=True)
class Fate:
    """What became of one piece of news."""

    level: Level
    channel: Channel | None
    reason: str


def live_through(model: Model) -> dict[int, Fate]:
    """Grade and route the busy day's news, and return each item's fate by its hour."""
    notified: list[datetime] = []
    fates = {}
    for hour, news, _ in BUSY_DAY:
        graded = grade(model, TOPIC, [Finding("News", news)])
        channel = Quota(a_day=2).route(graded.level, at(1, hour), notified)
        if channel is Channel.NOTIFY:
            notified.append(at(1, hour))
        fates[hour] = Fate(graded.level, channel, graded.reason)
    return fates


# %% [markdown]
# ## The failure: every change interrupts, and a quota alone makes it worse


# %%
def ungraded_interruptions(quota: Quota) -> set[int]:
    """Return the hours at which you are interrupted if all news counts as major."""
    notified: list[datetime] = []
    for hour, _, _ in BUSY_DAY:
        if quota.route(Level.MAJOR, at(1, hour), notified) is Channel.NOTIFY:
            notified.append(at(1, hour))
    return {moment.hour for moment in notified}


def without_grading(options: Options) -> None:
    heading("Without grading")
    everything = ungraded_interruptions(Quota(a_day=len(BUSY_DAY)))
    limited = ungraded_interruptions(Quota(a_day=2))
    policies = {"tell everything": everything, "at most two a day": limited}
    rows = [[name, len(hours), len(hours.intersection(URGENT))] for name, hours in policies.items()]
    table(["Policy", "Interruptions", "Of which urgent"], rows)
    needless = everything.difference(URGENT)
    options.claim(bool(needless), f"{len(needless)} of {len(everything)} interruptions could have waited")
    options.claim(limited.isdisjoint(URGENT), "a quota alone is used up before the first urgent news")


if __name__ == "__main__":
    run(without_grading)


# %% [markdown]
# ## The mechanism: grade first, then apply the quota


# %%
def with_grading(options: Options) -> None:
    heading("With grading and a quota")
    fates = live_through(options.model(colleague()))
    rows = []
    for hour, news, urgent in BUSY_DAY:
        fate = fates[hour]
        rows.append([hour, news, "yes" if urgent else "", fate.level, fate.channel or "-"])
    table(["Hour", "News", "Urgent", f"Level ({options.label})", "Channel"], rows)
    for hour, fate in fates.items():
        if fate.reason.startswith("ungraded"):
            print(f"{hour}:00 {fate.reason}")
    loud = {hour for hour, fate in fates.items() if fate.channel is Channel.NOTIFY}
    options.claim(len(loud) == 2 and loud.issubset(URGENT), f"{len(loud)} interruptions, and each is urgent")
    held = {hour: fate.level for hour, fate in fates.items() if fate.channel is Channel.DIGEST}
    options.claim(held.get(15) is Level.MAJOR, "15:00 is over the quota, and waits in the digest")
    options.claim(held.get(16) is Level.MINOR, "16:00 is misjudged as minor, and is still kept")


if __name__ == "__main__":
    run(with_grading)


# %% [markdown]
# ## When the grader breaks
# This model is always a mock: it answers every prompt with the same useless sentence.


# %%
def broken_grader(options: Options) -> None:
    heading("A broken grader")
    fates = live_through(MockModel(lambda prompt: "That is a very interesting question."))
    for fate, count in Counter(fates.values()).items():
        print(f"{count} items: {fate.level} -> {fate.channel or 'dropped'} ({fate.reason})")
    kept = sum(fate.channel is Channel.DIGEST for fate in fates.values())
    options.claim(kept == len(BUSY_DAY), f"{kept} of {len(BUSY_DAY)} items reach the digest, marked as ungraded")


if __name__ == "__main__":
    run(broken_grader)


# %% [markdown]
# ## When the grader dismisses a correction
# This model is always a mock too: it grades everything as none.


# %%
def dismissed_correction(options: Options) -> None:
    heading("A dismissed correction")
    dismissive = MockModel(lambda prompt: '{"level": "none", "reason": "not about the topic"}')
    correction = Finding("Support policy", now="A contract costs $48.", was="A contract costs $40.")
    graded = grade(dismissive, TOPIC, [correction])
    channel = Quota().route(graded.level, at(1), [])
    print(f"$40 becomes $48: {graded.level} -> {channel or 'dropped'} ({graded.reason})")
    options.claim(channel is Channel.DIGEST, "a correction reaches the digest even when the grader says none")


if __name__ == "__main__":
    run(dismissed_correction)
