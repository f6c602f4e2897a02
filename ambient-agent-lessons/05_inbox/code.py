# %% [markdown]
# # An inbox and asynchronous approval
# At 02:00 on day 4 the agent finds the reversal. It wants to open a ticket, and to cancel the renewal of the
# support contract, which cannot be undone. You wake at 08:00. At 05:30 the machine restarts for an update.

# %%
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ambient_lessons.l00.story import HOUR, NAME, StoryClock, at, stamp
from ambient_lessons.l01.scheduler import Schedule, Scheduler
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l05.inbox import Action, Agency, Inbox
from ambient_lessons.l05.tracker import Tracker
from coursekit.lesson import Options, heading, run, table

TICKET = Action("open a migration ticket", reversible=True)
CANCEL = Action("cancel the contract renewal", reversible=False)
FOUND, RESTART, MORNING = at(4, 2), at(4, 5, 30), at(4, 8)
RETRIED = at(4, 6)  # after the restart, the agent does the work of 02:00 again


def checks_missed(scheduler: Scheduler) -> int:
    due = scheduler.poll()
    return due.missed if due else 0


def report_the_reversal(inbox: Inbox, agency: Agency) -> None:
    inbox.post("reversal", Channel.NOTIFY, NAME, "Support now ends on 30 June 2027")
    inbox.suggest("ticket", NAME, TICKET, agency)
    inbox.suggest("cancel", NAME, CANCEL, agency)


# %% [markdown]
# ## The failure: ask, and wait for the answer
# This is `input()` under the story's clock. The other watches should be checked every hour meanwhile.


# %%
def blocking_question(options: Options) -> None:
    heading("Ask and wait")
    rows = []
    for policy, timeout in (("wait", 24 * HOUR), ("yes after an hour", HOUR)):
        clock = StoryClock(FOUND)
        scheduler = Scheduler(Schedule(FOUND, HOUR), clock)
        scheduler.poll()
        endings = {FOUND + timeout: "the timeout", RESTART: "the restart", MORNING: "your answer"}
        clock.now = min(endings)  # whichever comes first ends the wait
        ended = endings[clock.now]
        with Tracker() as tracker:
            if ended == "the timeout":
                tracker.perform("cancel", CANCEL.name)
        rows.append((policy, ended, checks_missed(scheduler), ", ".join(tracker.done()) or "nothing"))
    table(["Policy", "The wait is ended by", "Checks missed", "The tracker received"], rows)
    options.claim(rows[0][1] == "the restart" and rows[0][2] > 0, "waiting stops the watch, and the question is lost")
    options.claim(rows[1][3] == CANCEL.name, "a default of yes cancels the contract while you sleep")


if __name__ == "__main__":
    run(blocking_question)


# %% [markdown]
# ## The mechanism: leave the question in the inbox, and go on working


# %%
def overnight(options: Options) -> None:
    heading("Ask and go on")
    clock, missed = StoryClock(FOUND), 0
    scheduler = Scheduler(Schedule(FOUND, HOUR), clock)
    with TemporaryDirectory() as folder, Tracker() as tracker:
        path = Path(folder, "inbox.db")
        while clock() <= MORNING:
            with closing(Inbox(path, clock)) as inbox:  # opened afresh each hour: only the file survives
                missed += checks_missed(scheduler)
                if clock() in (FOUND, RETRIED):
                    report_the_reversal(inbox, Agency.ACT)
                inbox.carry_out(tracker.perform)
            clock.now += HOUR
        by_morning = tracker.done()
        with closing(Inbox(path, clock)) as inbox:
            table(
                ["Posted", "Channel", "Title", "State at 08:00"],
                [[stamp(message.at), message.channel, message.title, message.state] for message in inbox.messages()],
            )
            for request in inbox.messages(Channel.APPROVAL):
                for _ in ("a click", "an impatient second click"):
                    inbox.decide(request.id, approve=True)
                    inbox.carry_out(tracker.perform)
    print(f"the tracker overnight: {by_morning}\nafter you approve, twice: {tracker.done()}")
    options.claim(by_morning == [TICKET.name] and missed == 0, "the approval waited all night, and no check was missed")
    options.claim(tracker.done().count(CANCEL.name) == 1, "the renewal was cancelled once, after your yes")


if __name__ == "__main__":
    run(overnight)


# %% [markdown]
# ## Three levels of agency, and an outage


# %%
def three_levels(options: Options) -> None:
    heading("Three levels of agency")
    rows = []
    for agency in Agency:
        with closing(Inbox(":memory:", StoryClock(FOUND))) as inbox, Tracker() as tracker:
            report_the_reversal(inbox, agency)
            inbox.carry_out(tracker.perform)
            channels = ", ".join(message.channel for message in inbox.messages())
        rows.append((agency, channels, ", ".join(tracker.done()) or "nothing"))
    table(["Agency", "The inbox holds", "Done without asking"], rows)
    options.claim(
        [row[2] for row in rows] == ["nothing", "nothing", TICKET.name], "only `act` acts, and only reversibly"
    )


def an_outage(options: Options) -> None:
    heading("An outage")
    clock = StoryClock(at(5))
    with closing(Inbox(":memory:", clock)) as inbox:
        for _ in range(8):
            inbox.trouble(NAME, "Could not see: http_503")
            clock.now += HOUR
        inbox.all_clear(NAME)
        messages = inbox.messages()
    table(["Posted", "Channel", "Title"], [[stamp(message.at), message.channel, message.title] for message in messages])
    counts = Counter(message.channel for message in messages)
    options.claim(counts == {Channel.ALERT: 1, Channel.DIGEST: 1}, "eight failed checks give one alert, and one note")


if __name__ == "__main__":
    run(three_levels)
    run(an_outage)
