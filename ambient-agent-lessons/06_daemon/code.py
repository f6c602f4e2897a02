# %% [markdown]
# # A daemon that recovers from a crash
# The last job passes to the machine: keeping watch. The machine is off on days 2 and 3. On day 4 a real child
# process starts the shift that holds the reversal, and is killed while it waits for the model.

# %%
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn
from unittest.mock import patch

from ambient_lessons.l00.story import REVERSAL, Story, StoryClock, at, stamp
from ambient_lessons.l02.watcher import Watch
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l05.inbox import Message
from ambient_lessons.l06.child import daily, kill_in_mid_shift
from ambient_lessons.l06.daemon import MAX_ATTEMPTS, Daemon, until
from ambient_lessons.l06.shift import Memory, Result, Worker
from ambient_lessons.l06.store import Shift, Store
from coursekit.lesson import Options, heading, run, table


def audit(shifts: list[Shift]) -> None:
    table(
        ["Watch", "Claimed", "Missed", "Attempts", "Status", "Outcome", "Note"],
        [[s.watch, stamp(s.at), s.missed, s.attempts, s.status, s.outcome, s.note] for s in shifts],
    )


def kill_and_restart(options: Options, hasty: bool) -> tuple[list[Shift], list[Message]]:
    clock, worker = StoryClock(), Worker(options.model(colleague()))
    with TemporaryDirectory() as folder, Story(clock) as story:
        path, jobs = Path(folder, "ambient.db"), [daily(story.page_url)]
        with closing(Store(path, clock)) as store:
            Daemon(store, jobs, worker.shift, worker.model.usage).run(until(clock, at(1, 12)))
        clock.now = at(4)
        kill_in_mid_shift(path, story.page_url, 4, hasty)
        clock.now = at(4, 10)
        with closing(Store(path, clock)) as store:
            print(f"after the kill, the file says: {[shift.status for shift in store.shifts()]}")
            Daemon(store, jobs, worker.shift, worker.model.usage).run(until(clock, at(4, 12)))
            print(f"after the restart ({options.label}):")
            audit(store.shifts())
            return store.shifts(), store.messages(Channel.NOTIFY)


# %% [markdown]
# ## The failure: the snapshot is saved before the research


# %%
def hasty_save(options: Options) -> None:
    heading("Save first, then research")
    shifts, told = kill_and_restart(options, hasty=True)
    options.claim(shifts[-1].outcome != "researched" and not told, "the restart finds nothing: the reversal is lost")


if __name__ == "__main__":
    run(hasty_save)


# %% [markdown]
# ## The mechanism: claim the shift first, and commit all of its results together


# %%
def one_commit(options: Options) -> None:
    heading("One commit at the end")
    shifts, told = kill_and_restart(options, hasty=False)
    options.claim((shifts[-1].status, shifts[-1].attempts) == ("done", 2), "the orphaned shift was run again")
    options.claim(shifts[-1].missed == 2 and len(shifts) == 2, "that one shift also stands for the two missed days")
    options.claim([REVERSAL.words in message.body for message in told] == [True], "the reversal is notified once")


if __name__ == "__main__":
    run(one_commit)


# %% [markdown]
# ## Dying inside the commit, and dying every time
# A real kill cannot be aimed between two statements, so an exception that the daemon does not catch stands in.


# %%
class Killed(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""


def die(*_: object) -> NoReturn:
    raise Killed


def inside_the_commit(options: Options) -> None:
    heading("Dying inside the commit")
    rows = []
    for write in ("remember", "post", "close_shift"):
        clock, worker = StoryClock(), Worker(options.model(colleague()))
        with Story(clock) as story, closing(Store(":memory:", clock)) as store:
            daemon = Daemon(store, [daily(story.page_url)], worker.shift, worker.model.usage)
            daemon.tick()
            clock.now = at(4)
            with patch.object(store, write, die), suppress(Killed):
                daemon.tick()
            daemon.run(until(clock, at(4)))
            rows.append((write, store.shifts()[-1].outcome, len(store.messages(Channel.NOTIFY))))
    table(["Dies just before", "Outcome after the restart", f"Notifications ({options.label})"], rows)
    options.claim(all(told == 1 for _, _, told in rows), "wherever it dies, the reversal is notified once")


def a_crash_loop(options: Options) -> None:
    heading("A shift that kills the process every time")
    clock = StoryClock()
    with closing(Store(":memory:", clock)) as store:
        for _ in range(MAX_ATTEMPTS + 2):
            with suppress(Killed):
                Daemon(store, [daily("never fetched")], die, colleague().usage).run(until(clock, at(1)))
        shifts = store.shifts()
    audit(shifts)
    options.claim(shifts[0].status == "crashed", f"the shift is given up after {shifts[0].attempts} attempts")


if __name__ == "__main__":
    run(inside_the_commit)
    run(a_crash_loop)


# %% [markdown]
# ## A shift with a bug, and a shift that overruns


# %%
def a_bug(options: Options) -> None:
    heading("A shift with a bug")
    clock, worker = StoryClock(), Worker(options.model(colleague()))

    def work(watch: Watch, memory: Memory | None) -> Result:
        if watch.name == "buggy":
            raise KeyError("price")
        return worker.shift(watch, memory)

    with Story(clock) as story, closing(Store(":memory:", clock)) as store:
        jobs = [daily(story.page_url, "buggy"), daily(story.page_url)]
        try:
            for job in jobs:
                work(job.watch, None)
        except KeyError:
            options.claim(not story.visits, "a bare loop ends at the first watch, and never reads the second")
        try:
            Daemon(store, jobs, work, worker.model.usage).run(until(clock, at(2)))
        except KeyError as error:
            print(f"the daemon itself ended with {error!r}")
        audit(store.shifts())
        alerts = store.messages(Channel.ALERT)
    options.claim(len(story.visits) == 2 and len(alerts) == 1, "the daemon serves the other watch, and alerts once")


def an_overrun(options: Options) -> None:
    heading("A shift that overruns")
    clock, worker = StoryClock(), Worker(options.model(colleague()))
    with Story(clock) as story, closing(Store(":memory:", clock)) as store:
        job = daily(story.page_url)
        daemon = Daemon(store, [job], worker.shift, worker.model.usage)
        slow = daemon.claim(job)  # as if handed to a worker that takes all day
        clock.now = at(2)
        daemon.tick()
        if slow:
            daemon.perform(job, slow)
        shifts = store.shifts()
    audit(shifts)
    options.claim(shifts[1].status == "skipped" and len(story.visits) == 1, "the next shift is skipped, not doubled")


if __name__ == "__main__":
    run(a_bug)
    run(an_overrun)
