# %% [markdown]
# # Capstone: a week on the production daemon
# The watch is kept by research-assistant's own daemon. A real child process lives through
# three days and is killed. This process then restarts from the folder that it left, in three ways.

# %%
from datetime import datetime
from functools import cache

from ambient_lessons.l00.story import UPDATE, day_of, stamp
from ambient_lessons.l09.mock import analyst
from ambient_lessons.l09.week import SWITCHES, Ending, Week, live
from coursekit.lesson import Options, heading, run, table

REVERSED = "Quillstore 3 will no longer be supported"  # without the new date, which you may change
CRON = Ending(off=[name for name in SWITCHES if name not in ("schedules", "inbox")])
CALM = Ending(days=(1, 2, 3, 3, 3))  # day 3's page stays: no reversal, and no outage


@cache
def weeks(options: Options) -> dict[str, Week]:
    endings = {"cron": CRON, "v4": Ending(), "calm": CALM}
    return dict(zip(endings, live(options.model(analyst()), *endings.values()), strict=True))


def when(stored: str) -> str:
    return stamp(datetime.fromisoformat(stored))


def inbox(week: Week) -> list[str]:
    table(["Posted", "Channel", "Title"], [[when(message.at), message.channel, message.title] for message in week.news])
    return [message.channel for message in week.news]


# %% [markdown]
# ## The failure: the same daemon, restarted with only its schedule and its inbox


# %%
def only_a_schedule(options: Options) -> None:
    heading("Restarted with six switches off")
    week = weeks(options)["cron"]
    channels = inbox(week)
    buried = [message.channel for message in week.news if REVERSED in message.body]
    options.claim(buried == ["digest"], "the reversal lies in the digest, inside another first look")
    options.claim(channels.count("alert") == 1, "the outage is reported, but the night away is not")


if __name__ == "__main__":
    run(only_a_schedule)


# %% [markdown]
# ## All eight mechanisms


# %%
def the_week(options: Options) -> None:
    week = weeks(options)["v4"]
    heading("What a monitor saw")
    table(
        ["Asked", "Running", "Healthy", "Last heartbeat"],
        [[stamp(check.at), check.running, check.healthy, when(check.heartbeat)] for check in week.checks],
    )
    first_day = [message.channel for message in week.news if when(message.at).startswith("day 1")]
    options.claim(week.checks[0].healthy and "alert" not in first_day, "the first start is clean: healthy, no alert")
    options.claim(week.exit_code != 0 and not week.checks[2].running, "the kill could be seen before any restart")

    heading("The shifts")
    table(
        ["Began", "Missed", "Outcome", "Level", "Channel", f"Tokens ({options.label})", "Reason"],
        [[when(s.at), s.missed, s.outcome, s.level, s.channel or "-", s.tokens, s.reason] for s in week.shifts],
    )
    days = [day_of(moment) for moment, _ in week.visits]
    options.claim(days == [1, 2, 4, 5] and len(week.shifts) == 4, "four shifts, and the server's log agrees")
    options.claim((week.shifts[1].tokens, week.shifts[1].channel) == (0, ""), "day 2 is silent, and costs nothing")
    options.claim(
        week.checks[1].healthy and not week.shifts[2].missed, "day 3 is left out by backoff, and is not a missed shift"
    )

    heading("The inbox")
    channels = inbox(week)
    options.claim(
        channels == ["digest", "alert", "notify", "alert"],
        "daily reports aside: one notification, one digest item and two alerts",
    )

    heading("The one interruption")
    body = "\n".join(message.body for message in week.news if message.channel == "notify")
    print(body.partition("\n\nSource:")[0])  # the last two lines hold a port and a run's id, new each time
    options.claim(REVERSED in body and UPDATE.words in body, "one shift found both changes")
    options.claim("Was: Quillstore 3 will be supported until" in body, "it corrects what you were told on day 1")

    heading("The daily reports")
    for report in week.daily_reports:
        totals = [line.removeprefix("- ") for line in report.body.splitlines()[:4]]
        print(f"{when(report.at)}  {report.title}:", "; ".join(totals))
    spent = sum(shift.tokens for shift in week.shifts)
    options.claim(len(week.daily_reports) == 4, f"each finished day is accounted for: {spent} tokens ({options.label})")


if __name__ == "__main__":
    run(the_week)


# %% [markdown]
# ## Other pages, another week


# %%
def other_pages(options: Options) -> None:
    heading("With no reversal and no outage")
    options.claim(inbox(weeks(options)["calm"]) == ["digest", "alert", "digest"], "nothing interrupts")


if __name__ == "__main__":
    run(other_pages)
