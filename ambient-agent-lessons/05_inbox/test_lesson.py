from contextlib import closing
from datetime import timedelta

import pytest

from ambient_lessons.l00.story import StoryClock, at, stamp
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l05 import solution
from ambient_lessons.l05.inbox import Action, Agency, Inbox, Message
from ambient_lessons.l05.tracker import Tracker
from coursekit.checking import case, cases, step

CANCEL = Action("cancel", reversible=False)


@pytest.fixture
def inbox():
    with closing(Inbox(":memory:", StoryClock())) as opened:
        yield opened


@pytest.mark.parametrize("approve", [True, False])
def test_an_approval_waits_across_a_restart_and_only_the_first_answer_counts(tmp_path, approve):
    with Tracker() as tracker:
        with closing(Inbox(tmp_path / "inbox.db", lambda: at(4, 2))) as night:
            night.suggest("k", "w", CANCEL, Agency.ACT)
            night.carry_out(tracker.perform)
        assert tracker.done() == []
        with closing(Inbox(tmp_path / "inbox.db", lambda: at(4, 8))) as morning:
            (question,) = morning.messages(Channel.APPROVAL)
            for answer, counts in ((approve, True), (True, False)):
                assert morning.decide(question.id, answer) is counts
                morning.carry_out(tracker.perform)
    assert [request.headers["idempotency-key"] for request in tracker.log] == ["k"] * approve


@pytest.mark.parametrize(
    ("agency", "reversible", "channels", "acts"),
    [
        (Agency.TELL, True, [], False),
        (Agency.PROPOSE, True, ["proposal"], False),
        (Agency.ACT, False, ["approval"], False),
        (Agency.ACT, True, ["digest"], True),
    ],
)
def test_what_each_level_of_agency_may_do(inbox, agency, reversible, channels, acts):
    done = []
    inbox.suggest("k", "w", Action("do it", reversible), agency)
    inbox.carry_out(lambda key, action: done.append(action))
    assert [message.channel for message in inbox.messages()] == channels and done == ["do it"] * acts


def test_an_action_that_fails_is_not_marked_done(inbox):
    def refuse(key, action):
        raise OSError("the tracker is away")

    inbox.suggest("k", "w", Action("do it", reversible=True), Agency.ACT)
    with pytest.raises(OSError):
        inbox.carry_out(refuse)
    assert inbox.messages()[0].state == "approved"


def test_posting_again_neither_doubles_a_message_nor_unreads_it_and_reading_is_not_approving(inbox):
    inbox.suggest("k", "w", CANCEL, Agency.ACT)
    inbox.mark_read(inbox.messages()[0].id)
    inbox.clock.now = at(2)
    inbox.suggest("k", "w", CANCEL, Agency.ACT)
    assert [(message.read, message.state) for message in inbox.messages()] == [(True, "waiting")]


def test_each_outage_of_each_watch_is_one_alert_and_one_note(inbox):
    for _ in range(2):
        for _ in range(8):
            inbox.trouble("a", "down")
            inbox.trouble("b", "down")
        inbox.all_clear("a")
        inbox.all_clear("a")
    posted = [f"{message.channel} {message.watch}" for message in inbox.messages()]
    assert posted == ["alert a", "alert b", "digest a", "alert a", "digest a"]


MINUTE = timedelta(minutes=1)
WATCHES = ["docs", "prices", "status"]


def request(dice, watch, age, state="waiting"):
    return dice.choice(["approval", "proposal"]), watch, state, age


def expect_stale(module, dice, rows, patience, stale_rows):
    """A row is (channel, watch, state, age in minutes). `stale_rows` are the positions of the answer."""
    now = at(dice.randint(5, 9), dice.randrange(24))
    ids = sorted(dice.sample(range(1, 60), len(rows)))
    messages, lines = [], [f"now={stamp(now)}, patience={patience} minutes"]
    for number, (channel, watch, state, age) in zip(ids, rows, strict=True):
        posted, read = now - age * MINUTE, dice.choice([True, False])
        messages.append(Message(number, f"key{number}", Channel(channel), watch, "", "", state, posted, read))
        lines.append(f"id={number} channel={channel} watch={watch} state={state!r} {read=}, {age} minutes old")
    with case("\n".join(lines), [ids[position] for position in sorted(stale_rows)]) as compare:
        compare(module.stale(messages, now, patience * MINUTE))


def check_exercise(module):
    with step('Test `state == "waiting"`, not the channel. Keep the ids where `now - message.at` exceeds `patience`.'):
        for dice in cases(40):
            patience = dice.randint(30, 3000)
            old = [patience + dice.choice([1, 90, 1440]) for _ in range(dice.randint(0, 2))]
            fresh = [patience - dice.choice([0, 1, 25]) for _ in range(dice.randint(0, 2))]
            rows = [request(dice, dice.choice(WATCHES), age) for age in sorted(old + fresh, reverse=True)]
            expect_stale(module, dice, rows, patience, range(len(old)))

    with step('Skip every message whose state is not "waiting", however old it is.'):
        for dice in cases(20):
            patience = dice.randint(30, 300)
            settled = request(dice, "docs", 500, dice.choice(["approved", "rejected", "done"]))
            rows = [settled, ("alert", "docs", "open", 500), ("digest", "docs", "", 500)]
            position = dice.randint(0, len(rows))
            rows.insert(position, request(dice, "docs", 500))
            expect_stale(module, dice, rows, patience, [position])

    with step('Find the highest id on the "notify" channel for each watch. Its requests with a lower id are stale.'):
        for dice in cases(80):
            watch, other = dice.sample(WATCHES, 2)
            age, patience = dice.choice([5, 200]), 100
            news = ("notify", watch, "", age)  # all are posted in the same minute, so only the ids give the order
            unrelated = [("notify", other, "", age), ("digest", watch, "", age), ("alert", watch, "open", age)]
            before = [request(dice, watch, age) for _ in range(dice.randint(0, 2))]
            after = [request(dice, watch, age) for _ in range(dice.randint(0, 1))]
            rows = [*[news] * dice.randint(0, 1), *before, news, *after, dice.choice(unrelated)]
            waiting = [position for position, row in enumerate(rows) if row[2] == "waiting"]
            expect_stale(module, dice, rows, patience, waiting if age > patience else waiting[: len(before)])


def test_the_solution_passes_the_check():
    check_exercise(solution)
