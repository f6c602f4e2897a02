from contextlib import closing, suppress

import pytest

from ambient_lessons.l00.story import NAME, REVERSAL, UPDATE, Story, StoryClock, at
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel, Quota
from ambient_lessons.l06 import solution
from ambient_lessons.l06.child import daily, kill_in_mid_shift
from ambient_lessons.l06.daemon import MAX_ATTEMPTS, Daemon, until
from ambient_lessons.l06.shift import Worker
from ambient_lessons.l06.store import Store
from coursekit.checking import case, cases, step
from coursekit.mock import MockModel


class Killed(BaseException):
    pass


def die(*_):
    raise Killed


@pytest.fixture
def daemon(tmp_path):
    clock, worker = StoryClock(), Worker(colleague())
    with Story(clock) as story, closing(Store(tmp_path / "ambient.db", clock)) as store:
        store.db.execute("PRAGMA synchronous = OFF")  # no test here cuts the power
        yield Daemon(store, [daily(story.page_url)], worker.shift, worker.model.usage)


def run_on(daemon, day):
    daemon.store.clock.now = at(day)
    daemon.run(lambda: False)


def reversals(daemon):
    return sum(REVERSAL.words in message.body for message in daemon.store.messages())


def test_the_five_days(daemon):
    daemon.run(until(daemon.store.clock, at(5, 23)))
    shifts, messages = daemon.store.shifts(), daemon.store.messages()
    assert [shift.outcome for shift in shifts] == [
        "researched",
        "no_change",
        "researched",
        "researched",
        "source_failed",
    ]
    assert [message.channel for message in messages] == ["digest", "digest", "notify", "alert"]
    assert sum(shift.tokens for shift in shifts) == daemon.usage.tokens and shifts[1].tokens == 0
    assert any(REVERSAL.words in item.text for item in daemon.store.recall(NAME).snapshot.values())


@pytest.mark.parametrize(("hasty", "told"), [(False, 1), (True, 0)])
def test_a_real_kill_loses_the_reversal_only_if_the_snapshot_was_saved_early(daemon, tmp_path, hasty, told):
    run_on(daemon, 1)
    daemon.store.clock.now = at(4)
    kill_in_mid_shift(tmp_path / "ambient.db", daemon.jobs[0].watch.url, 4, hasty)
    assert daemon.store.shifts()[-1].status == "running"
    run_on(daemon, 4)
    run_on(daemon, 4)
    assert [(shift.status, shift.missed, shift.attempts) for shift in daemon.store.shifts()[1:]] == [("done", 2, 2)]
    assert reversals(daemon) == told


@pytest.mark.parametrize("step", ["count_attempt", "all_clear", "remember", "post", "close_shift"])
def test_dying_at_any_write_neither_loses_nor_doubles_the_change(daemon, monkeypatch, step):
    run_on(daemon, 1)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(daemon.store, step, die)
        run_on(daemon, 4)
    run_on(daemon, 4)
    assert reversals(daemon) == 1 and daemon.store.shifts()[-1].outcome == "researched"


def test_a_crashed_shift_is_an_alert_and_its_change_is_found_again(daemon):
    run_on(daemon, 1)
    work, daemon.work = daemon.work, Worker(MockModel()).shift
    run_on(daemon, 3)
    daemon.work = work
    run_on(daemon, 4)
    assert [shift.status for shift in daemon.store.shifts()] == ["done", "crashed", "done"]
    assert "ModelError" in daemon.store.messages(Channel.ALERT)[0].title
    assert UPDATE.words in daemon.store.messages(Channel.NOTIFY)[0].body


def test_a_bug_in_one_watch_does_not_stop_the_next(daemon):
    work = daemon.work
    daemon.jobs.insert(0, daily(daemon.jobs[0].watch.url, "buggy"))
    daemon.work = lambda watch, memory: {}["price"] if watch.name == "buggy" else work(watch, memory)
    run_on(daemon, 1)
    assert [shift.status for shift in daemon.store.shifts()] == ["crashed", "done"]


def test_a_shift_that_always_kills_the_process_is_given_up(daemon):
    daemon.work = die
    for _ in range(MAX_ATTEMPTS + 2):
        with suppress(Killed):
            run_on(daemon, 1)
    assert [(shift.status, shift.attempts) for shift in daemon.store.shifts()] == [("crashed", MAX_ATTEMPTS)]
    assert len(daemon.store.messages(Channel.ALERT)) == 1


def test_a_running_shift_is_not_doubled(daemon):
    daemon.claim(daemon.jobs[0])
    daemon.store.clock.now = at(2)
    daemon.tick()
    assert [shift.status for shift in daemon.store.shifts()] == ["running", "skipped"] and daemon.usage.calls == 0


def test_the_quota_is_shared_by_all_watches(daemon):
    daemon.jobs.append(daily(daemon.jobs[0].watch.url, "second"))
    daemon.quota = Quota(a_day=1)
    run_on(daemon, 1)
    run_on(daemon, 4)
    assert [message.channel for message in daemon.store.messages()[2:]] == ["notify", "digest"]


DESTINATIONS = ["mail", "hook", "chat"]


def random_outbox(dice):
    return [(dice.choice(DESTINATIONS), f"m{number}") for number in dice.sample(range(100), dice.randint(2, 5))]


def flushed(module, entries, errors):
    """Flush a copy of `entries`. `errors` maps an entry to what its sender raises."""
    outbox, tried, raised = list(entries), [], None

    def sender(destination):
        def send(text):
            tried.append((destination, text))
            if (destination, text) in errors:
                raise errors[destination, text]

        return send

    try:
        module.flush(outbox, {destination: sender(destination) for destination in DESTINATIONS})
    except tuple(errors.values()) as error:
        raised = type(error).__name__
    return {"tried": tried, "left": outbox, "raised": raised}


def expect_flush(module, entries, errors, tried, left, raised=None):
    lines = [f"outbox = {entries}", *(f"sending {entry} raises {error.__name__}" for entry, error in errors.items())]
    with case("\n".join(lines), {"tried": tried, "left": left, "raised": raised}) as compare:
        compare(flushed(module, entries, errors))


def outbox_at_each_send(module, entries):
    outbox, seen = list(entries), []
    module.flush(outbox, dict.fromkeys(DESTINATIONS, lambda text: seen.append(list(outbox))))
    return seen


def check_exercise(module):
    with step("Loop over a copy of `outbox`. Send each entry, then remove that one entry from `outbox` itself."):
        for dice in cases(20):
            entries = random_outbox(dice)
            entries += dice.sample(entries, dice.randint(0, 1))
            expect_flush(module, entries, {}, tried=entries, left=[])
        expect_flush(module, [], {}, tried=[], left=[])

    with step("On OSError, keep the entry and add its destination to a set. Skip the destinations in that set."):
        for dice in cases(60):
            entries = random_outbox(dice)
            failing = dict(dice.sample(entries, dice.randint(1, 2)))  # for each destination, the text that fails
            errors = {entry: dice.choice([OSError, TimeoutError, ConnectionError]) for entry in failing.items()}
            held = {later for entry in errors for later in entries[entries.index(entry) :] if later[0] == entry[0]}
            tried = [entry for entry in entries if entry in errors or entry not in held]
            expect_flush(module, entries, errors, tried, left=[entry for entry in entries if entry in held])

    with step("Catch only OSError, and remove each entry as soon as it is sent, so that an error loses no progress."):
        for dice in cases(30):
            entries = random_outbox(dice)
            position = dice.randrange(len(entries))
            error = dice.choice([ValueError, KeyError, RuntimeError, Killed])
            errors = {entries[position]: error}
            expect_flush(module, entries, errors, entries[: position + 1], entries[position:], error.__name__)

    with step(
        "A real kill runs no `except` or `finally`. While a sender runs, `outbox` must hold just what is unsent."
    ):
        for dice in cases(10):
            entries = random_outbox(dice)
            unsent = [entries[position:] for position in range(len(entries))]
            with case(f"outbox = {entries}\nWhat does it hold during each send?", unsent) as compare:
                compare(outbox_at_each_send(module, entries))


def test_the_solution_passes_the_check():
    check_exercise(solution)
