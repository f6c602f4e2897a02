from contextlib import closing
from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambient_lessons.l00.story import DAY, HOUR, NAME, REVERSAL, UPDATE, Story, StoryClock, at, day_of
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l06.child import daily
from ambient_lessons.l06.daemon import until
from ambient_lessons.l06.shift import Outcome, Result, Worker
from ambient_lessons.l06.store import Store
from ambient_lessons.l07 import solution
from ambient_lessons.l07.steward import Limits, Steward, is_alive
from coursekit.checking import case, cases, step
from coursekit.mock import Tally


@pytest.fixture
def steward():
    clock, worker = StoryClock(), Worker(colleague())
    with Story(clock) as story, closing(Store(":memory:", clock)) as store:
        yield Steward(store, [daily(story.page_url)], worker.shift, worker.model.usage)


def test_the_wallet_finishes_a_shift_holds_the_next_says_so_once_and_survives_a_restart(steward):
    store, jobs = steward.store, [*steward.jobs, daily(steward.jobs[0].watch.url, "second")]
    for end in (at(1, 15), at(2, 0)):
        worker = Worker(colleague())
        Steward(store, jobs, worker.shift, worker.model.usage, limits=Limits(daily_tokens=1)).run(
            until(store.clock, end)
        )
    assert [(shift.watch, shift.at, shift.outcome) for shift in store.shifts()] == [
        (NAME, at(1), "researched"),
        ("second", at(2, 0), "researched"),
    ]
    assert [alert.at for alert in store.messages(Channel.ALERT)] == [at(1)]


def test_backoff_rests_on_day_3_and_day_4_finds_both_changes(steward):
    steward.run(until(steward.store.clock, at(6, 0)))
    shifts = steward.store.shifts()
    assert [(day_of(shift.at), shift.missed) for shift in shifts] == [(1, 0), (2, 0), (4, 0), (5, 0)]
    (told,) = steward.store.messages(Channel.NOTIFY)
    assert REVERSAL.words in told.body and UPDATE.words in told.body
    assert [alert.watch for alert in steward.store.messages(Channel.ALERT)] == [NAME]
    assert [message.body for message in steward.store.messages() if message.title.startswith("Daily")][2:] == [
        "shifts 0, failed 0, interruptions 0, tokens 0",
        f"shifts 1, failed 0, interruptions 1, tokens {shifts[2].tokens}",
        "shifts 1, failed 1, interruptions 0, tokens 0",
    ]


@given(st.lists(st.sampled_from(Outcome), min_size=20, max_size=20), st.integers(1, 6))
def test_no_rest_exceeds_the_cap_and_only_a_quiet_shift_earns_one(outcomes, cap):
    clock, script = StoryClock(), iter(outcomes)
    with closing(Store(":memory:", clock)) as store:
        limits = Limits(max_stride=cap, absence=None)
        steward = Steward(store, [daily("unused")], lambda *_: Result(next(script)), Tally(), limits=limits)
        steward.run(until(clock, at(20), DAY))
        shifts = store.shifts()
    assert day_of(shifts[-1].at) > 20 - cap
    for shift, following in pairwise(shifts):
        gap = following.slot - shift.slot
        assert min(2, cap) <= gap <= cap if shift.outcome == "no_change" else gap == 1


@pytest.mark.parametrize(("hours", "alerts"), [(3, []), (4, ["Away for 4 hours; nothing was watched"])])
def test_a_gap_in_the_heartbeat_shows_outside_and_is_one_alert(steward, hours, alerts):
    assert not is_alive(steward.store, 3 * HOUR)
    steward.tick()
    steward.store.clock.now += hours * HOUR
    assert is_alive(steward.store, 3 * HOUR) == (not alerts)
    steward.tick()
    steward.tick()
    assert [alert.title for alert in steward.store.messages(Channel.ALERT)] == alerts


def random_interval(dice):
    return timedelta(minutes=dice.choice([5, 20, 45, 60, 90, 360, 1440, 2880]))


def expect_stride(module, outcomes, every, patience, stride):
    with case(f"outcomes={outcomes}\nevery={every}\npatience={patience}", stride) as compare:
        compare(module.patient_stride(outcomes, every, patience))


def check_exercise(module):
    """Each case starts from its answer: the length of the quiet streak, or the number of slots that fit."""
    with step('Start from 1, and double it for each "no_change".'):
        for dice in cases(20):
            quiet, every = dice.randint(0, 7), random_interval(dice)
            expect_stride(module, ["no_change"] * quiet, every, 200 * every, 2**quiet)

    with step('Only the streak at the end counts: go back to 1 at any outcome but "no_change", a failure too.'):
        for dice in cases(40):
            quiet, every = dice.randint(0, 3), random_interval(dice)
            earlier = dice.choices(["no_change", "no_change", "researched"], k=dice.randint(0, 3))
            outcomes = [*earlier, dice.choice(["researched", "source_failed"]), *["no_change"] * quiet]
            expect_stride(module, outcomes, every, 200 * every, 2**quiet)

    with step("Work out how many whole times `every` fits in `patience`, rounding down, and return no more than that."):
        for dice in cases(60):
            quiet, every = dice.randint(1, 6), random_interval(dice)
            fits = dice.randint(1, 2**quiet)
            spare = every * dice.choice([0, 0.2, 0.8])
            expect_stride(module, ["no_change"] * quiet, every, fits * every + spare, fits)

    with step("When `patience` is shorter than one slot, nothing fits. The stride is still 1."):
        for dice in cases(10):
            every = random_interval(dice)
            expect_stride(module, ["no_change"] * dice.randint(0, 3), every, every * dice.choice([0.2, 0.8]), 1)


def test_the_solution_passes_the_check():
    check_exercise(solution)
