# %% [markdown]
# # A schedule that doesn't drift
# The first job passes to the machine: starting. No time really passes here; waiting is moving the clock.

# %%
from datetime import datetime, timedelta

from ambient_lessons.l00.story import DAY, HOUR, START, StoryClock, at, stamp
from ambient_lessons.l01.scheduler import Schedule, Scheduler
from coursekit.lesson import Options, heading, run, table

SHIFT = timedelta(minutes=20)  # how long each shift is taken to last
MONTH = 30


# %% [markdown]
# ## The failure: work, then sleep for a day


# %%
def sleep_loop(options: Options) -> None:
    heading("Work, then sleep")
    clock, starts = StoryClock(), list[datetime]()
    while len(starts) < MONTH:
        starts.append(clock())
        clock.now += SHIFT
        clock.now += DAY
    table(["Shift", "Starts"], [[number, stamp(starts[number - 1])] for number in (1, 2, 3, MONTH)])
    late = (starts[-1] - at(MONTH)) // timedelta(minutes=1)
    options.claim(late > 0, f"with shifts of {SHIFT.seconds // 60} minutes, shift {MONTH} starts {late} minutes late")


if __name__ == "__main__":
    run(sleep_loop)


# %% [markdown]
# ## The mechanism: sleep until the next slot of a grid


# %%
def on_a_grid(options: Options) -> None:
    heading("On a grid")
    clock, starts = StoryClock(), list[datetime]()
    scheduler = Scheduler(Schedule(START, DAY), clock)
    while len(starts) < MONTH:
        if scheduler.poll():
            starts.append(clock())
            clock.now += SHIFT
        clock.now += scheduler.until_next()
    table(["Shift", "Starts"], [[number, stamp(starts[number - 1])] for number in (1, 2, 3, MONTH)])
    options.claim(starts == [at(day) for day in range(1, MONTH + 1)], f"all {MONTH} shifts start at 09:00")


if __name__ == "__main__":
    run(on_a_grid)


# %% [markdown]
# ## A closed laptop
# It sleeps from noon on day 1 until 14:00 on day 4. Three policies get the same waking hours.


# %%
def closed_laptop(options: Options) -> None:
    heading("A closed laptop")
    hours = [START + n * HOUR for n in range(4 * 24 + 1)]
    awake = [now for now in hours if not at(1, 12) <= now < at(4, 14)]
    clock = StoryClock()
    scheduler = Scheduler(Schedule(START, DAY), clock)
    exact, queued, grid = list[datetime](), list[datetime](), list[datetime]()
    owed, missed = START, 0
    for now in awake:
        clock.now = now
        if clock().hour == 9:
            exact.append(clock())
        while owed <= clock():
            queued.append(clock())
            owed += DAY
        if due := scheduler.poll():
            grid.append(clock())
            missed += due.missed
    policies = {"only at 09:00 sharp": exact, "run every owed shift": queued, "catch up once": grid}
    table(["Policy", "Shifts"], [[name, ", ".join(map(stamp, starts))] for name, starts in policies.items()])
    print(f"slots counted as missed: {missed}")
    options.claim(at(4, 14) not in exact, "matching the time of day leaves day 4, the reversal, without a shift")
    repeats = queued.count(at(4, 14))
    options.claim(repeats > 1, f"a queue reads the same page {repeats} times on waking")
    options.claim(grid == [at(1), at(4, 14), at(5)], "the grid catches up once, and is back at 09:00")
    options.claim(len(grid) + missed == len(queued), "every slot was either run or counted as missed")


if __name__ == "__main__":
    run(closed_laptop)
