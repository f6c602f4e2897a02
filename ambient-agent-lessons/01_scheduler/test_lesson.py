from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambient_lessons.l00.story import DAY, HOUR, START, StoryClock, at
from ambient_lessons.l01 import solution
from ambient_lessons.l01.scheduler import Due, Schedule, Scheduler
from coursekit.checking import case, cases, step

NEW_YORK = ZoneInfo("America/New_York")
intervals = st.timedeltas(timedelta(seconds=1), 7 * DAY)


@given(intervals, st.lists(st.timedeltas(-2 * DAY, 30 * DAY), max_size=30))
def test_every_slot_is_served_once_or_counted_as_missed_however_the_clock_jumps(every, jumps):
    clock = StoryClock()
    scheduler = Scheduler(Schedule(START, every), clock)
    served, latest = [], START
    for jump in [timedelta(0), *jumps]:
        clock.now += jump
        latest = max(latest, clock())
        if due := scheduler.poll():
            served.append(due)
        assert scheduler.poll() is None
    slots = [due.slot for due in served]
    assert slots == sorted(set(slots))
    assert len(served) + sum(due.missed for due in served) == (latest - START) // every + 1


@given(intervals, st.lists(st.floats(0, 0.99), min_size=1, max_size=30))
def test_the_length_of_a_shift_never_moves_the_next(every, lengths):
    clock = StoryClock()
    scheduler = Scheduler(Schedule(START, every), clock)
    for slot, length in enumerate(lengths):
        assert (clock(), scheduler.poll()) == (START + slot * every, Due(slot, 0))
        clock.now += every * length
        clock.now += scheduler.until_next()


def test_missed_shifts_are_caught_up_once():
    scheduler = Scheduler(Schedule(START, DAY), lambda: at(4, 14), last=0)
    assert scheduler.until_next() == timedelta(0)
    assert [scheduler.poll(), scheduler.poll()] == [Due(3, missed=2), None]
    assert scheduler.until_next() == 19 * HOUR


def test_nothing_is_due_before_the_anchor():
    assert Schedule(START, DAY).due(-1, at(1, 8, 59)) is None


def test_an_interval_is_elapsed_time_across_daylight_saving():
    schedule = Schedule(datetime(2027, 3, 13, 9, tzinfo=NEW_YORK), DAY)
    assert schedule.time_of(1).astimezone(NEW_YORK).hour == 10
    assert schedule.slot_at(datetime(2027, 3, 14, 9, 30, tzinfo=NEW_YORK)) == 0


@pytest.mark.parametrize(("anchor", "every"), [(START.replace(tzinfo=None), DAY), (START, timedelta(0))])
def test_a_meaningless_schedule_is_refused(anchor, every):
    with pytest.raises(ValueError):
        Schedule(anchor, every)


MINUTE = timedelta(minutes=1)
JANUARY_OFFSETS = {"America/New_York": -5, "Europe/Berlin": 1, "Asia/Kolkata": 5.5, "Australia/Sydney": 11}
# The zone, the date, the hour that is skipped or repeated, and the UTC offset before the change.
CLOCKS_GO_FORWARD = [("America/New_York", date(2027, 3, 14), 2, -5), ("Europe/Berlin", date(2027, 3, 28), 2, 1)]
CLOCKS_GO_BACK = [("America/New_York", date(2027, 11, 7), 1, -4), ("Europe/Berlin", date(2027, 10, 31), 2, 2)]


def in_utc(day, wall, offset):
    return datetime.combine(day, wall, UTC) - offset * HOUR


def expect_next(module, after, wall, zone, answer):
    """The answer is compared as text, so that the right moment in another zone than UTC is wrong."""
    given = f"after = {after} ({after.tzinfo}), wall = {wall:%H:%M}, zone = {zone}"
    with case(given, str(answer)) as compare:
        compare(str(module.next_daily(after, wall, ZoneInfo(zone))))


def a_january_day(dice):
    zone = dice.choice(list(JANUARY_OFFSETS))
    wall = time(dice.randint(1, 23), dice.randrange(60))
    return zone, wall, in_utc(date(2027, 1, dice.randint(2, 31)), wall, JANUARY_OFFSETS[zone])


def check_exercise(module):
    """Each case starts from its answer, worked out from a known UTC offset, and puts `after` before it."""
    with step("Combine the date that `after` has in `zone` with `wall` and `zone`, and convert the result to UTC."):
        for dice in cases(20):
            zone, wall, answer = a_january_day(dice)
            after = answer - dice.randint(1, 60) * MINUTE
            expect_next(module, after.astimezone(ZoneInfo(zone)), wall, zone, answer)

    with step("If that moment is not strictly later than `after`, use the next date."):
        for dice in cases(20):
            zone, wall, answer = a_january_day(dice)
            after = answer - DAY + dice.choice([0, 1, 30]) * MINUTE
            expect_next(module, after.astimezone(ZoneInfo(zone)), wall, zone, answer)

    with step("`after` may be in another zone, where the date differs. Convert it to `zone` before taking its date."):
        for dice in cases(80):
            zone, wall, answer = a_january_day(dice)
            after = answer - dice.randint(1, 24 * 60) * MINUTE
            expect_next(module, after.astimezone(dice.choice([UTC, ZoneInfo("Asia/Tokyo")])), wall, zone, answer)

    with step("A day can have 23 or 25 hours. Add one day to the date and combine again; do not add 24 hours in UTC."):
        for dice in cases(20):
            changes, jump = dice.choice([(CLOCKS_GO_FORWARD, 1), (CLOCKS_GO_BACK, -1)])
            zone, day, _, offset = dice.choice(changes)
            wall = time(dice.randint(4, 23), dice.randrange(60))
            expect_next(module, in_utc(day - DAY, wall, offset), wall, zone, in_utc(day, wall, offset + jump))

    with step("Clocks skip `wall` that night. Keep what datetime.combine gives: it uses the offset before the jump."):
        for dice in cases(10):
            zone, day, hour, offset = dice.choice(CLOCKS_GO_FORWARD)
            wall = time(hour, dice.randrange(60))
            answer = in_utc(day, wall, offset)
            expect_next(module, answer - dice.randint(1, 600) * MINUTE, wall, zone, answer)

    with step("Clocks show `wall` twice that night, and only the first counts. Convert to UTC before you compare."):
        for dice in cases(20):
            zone, day, hour, offset = dice.choice(CLOCKS_GO_BACK)
            wall = time(hour, dice.randrange(20, 60))
            first = in_utc(day, wall, offset)
            expect_next(module, first - dice.randint(1, 600) * MINUTE, wall, zone, first)
            between = (first + dice.randint(40, 59) * MINUTE).astimezone(ZoneInfo(zone))
            expect_next(module, between, wall, zone, in_utc(day + DAY, wall, offset - 1))


def test_the_solution_passes_the_check():
    check_exercise(solution)
