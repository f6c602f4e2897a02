from dataclasses import replace
from datetime import timedelta

import pytest

from ambient_lessons.l00.mock import read_section
from ambient_lessons.l00.story import HOUR, NAME, REVERSAL, UPDATE, at, stamp
from ambient_lessons.l03.mock import answer_questions
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel
from ambient_lessons.l05.inbox import Message
from ambient_lessons.l08 import solution
from ambient_lessons.l08.evaluation import (
    EVERYTHING,
    LADDER,
    Trace,
    days_late,
    live,
    score,
    silent_failures,
    worthwhile,
)
from coursekit.checking import case, cases, step
from coursekit.mock import MockModel


def message(day, body="", channel="notify", watch=NAME):
    return Message(day, str(day), Channel(channel), watch, "", body, "", at(day), False)


def test_the_matrix():
    hand, cron, watcher, grading, full = scores = [score(config, colleague()) for config in LADDER]
    assert cron == replace(hand, asked=0, silent_failures=1) and (hand.asked, hand.silent_failures) == (5, 0)
    assert [(s.surfaced, s.buried) for s in scores] == [(0, 2), (0, 2), (2, 0), (2, 0), (2, 0)]
    assert [(s.interruptions, s.worthwhile) for s in scores] == [(4, 1), (4, 1), (3, 1), (1, 1), (1, 1)]
    assert [s.silent_failures for s in scores[2:]] == [0, 0, 0]
    assert [s.absence_noticed for s in scores] == [False, False, False, False, True]
    assert watcher.tokens < grading.tokens and full.tokens < grading.tokens < hand.tokens / 2


@pytest.mark.parametrize("config", LADDER, ids=lambda config: config.name)
def test_tokens_are_those_of_the_prompts_sent_and_every_row_starts_with_the_same_research(config):
    model, first = colleague(), colleague()
    live(LADDER[0], first, [1])
    assert live(config, model).tokens == sum(prompt.tokens for prompt in model.prompts) + model.usage.completion_tokens
    assert model.prompts[: len(first.prompts)] == first.prompts


def test_another_story_gives_another_result():
    trace = live(EVERYTHING, colleague(), (1, 2, 2, 2, 2))
    assert trace.on(Channel.NOTIFY) == trace.on(Channel.ALERT) == []


def test_a_grader_that_fails_shows_in_the_score():
    ungraded = score(EVERYTHING, MockModel(read_section, answer_questions))
    assert (ungraded.surfaced, ungraded.worthwhile) == (2, 0)


def test_backoff_delays_whatever_lands_on_its_day_of_rest():
    assert days_late(live(EVERYTHING, colleague()), UPDATE) == 1
    unlucky = (1, 2, 4, 4)
    assert days_late(live(EVERYTHING, colleague(), unlucky), REVERSAL, unlucky) == 1


def test_repeating_the_news_earns_nothing():
    assert worthwhile(Trace([message(4, REVERSAL.words), message(5, REVERSAL.words)], [], 0, 0)) == 1


def test_an_alert_covers_only_its_own_outage_and_watch():
    visits = [(at(1), 503), (at(2), 503), (at(3), 200), (at(4), 503)]
    alerts = [message(1, channel="alert"), message(4, channel="alert", watch="another")]
    assert silent_failures(Trace(alerts, visits, 0, 0)) == 1


MINUTE = timedelta(minutes=1)
PHRASES = ["price rise", "new deadline", "security fix", "licence change", "plan withdrawn"]


def random_changes(dice):
    """Some major changes, and the time allowed for telling each."""
    phrases = dice.sample(PHRASES, dice.randint(1, 3))
    return {phrase: at(dice.randint(2, 9), dice.randrange(24)) for phrase in phrases}, dice.randint(1, 40) * HOUR


def in_time(dice, majors, within):
    """A notification for each of some changes, and the phrases of the others. A row is (time, channel, body)."""
    caught = dice.sample(list(majors), dice.randint(0, len(majors)))
    rows = [(majors[phrase] + within * dice.choice([0, 0.5, 1]), "notify", f"Note: {phrase}.") for phrase in caught]
    return rows, [phrase for phrase in majors if phrase not in caught]


def expect_recall(module, majors, rows, within, recall):
    lines = [f"within={within}", *(f"major: {phrase!r}, published {stamp(when)}" for phrase, when in majors.items())]
    messages = []
    for number, (when, channel, body) in enumerate(sorted(rows), 1):
        messages.append(Message(number, str(number), Channel(channel), NAME, "Update", body, "", when, False))
        lines.append(f"message: {stamp(when)} {channel} {body!r}")
    with case("\n".join(lines), recall) as compare:
        came = module.timely_recall(dict(majors), messages, within)
        compare(came, accepted=came == pytest.approx(recall))


def check_exercise(module):
    """Each case starts from the changes that were caught, and adds messages that must not alter the figure."""
    with step("Count the changes whose phrase is in some message's body, and divide by the number of changes."):
        for dice in cases(30):
            majors, within = random_changes(dice)
            rows, missed = in_time(dice, majors, within)
            rows += [(majors[phrase], "notify", "Note: something else.") for phrase in missed]
            expect_recall(module, majors, rows, within, (len(majors) - len(missed)) / len(majors))

    with step("With no major changes, return None before you divide."):
        for dice in cases(5):
            rows = [(at(dice.randint(1, 9)), "notify", phrase) for phrase in dice.sample(PHRASES, dice.randint(0, 2))]
            expect_recall(module, {}, rows, dice.randint(1, 40) * HOUR, None)

    with step('Only the "notify" channel interrupts the user. Leave out the messages on every other channel.'):
        for dice in cases(20):
            majors, within = random_changes(dice)
            rows, missed = in_time(dice, majors, within)
            recall = len(rows) / len(majors)
            rows += [(majors[phrase], dice.choice(["digest", "alert", "proposal"]), phrase) for phrase in missed]
            expect_recall(module, majors, rows, within, recall)

    with step("Test every message against that change's own window, from its publication to `within` later."):
        for dice in cases(40):
            majors, within = random_changes(dice)
            rows, _ = in_time(dice, majors, within)
            recall = len(rows) / len(majors)
            for phrase, published in majors.items():
                rows.append((dice.choice([published - MINUTE, published + within + MINUTE]), "notify", phrase))
            expect_recall(module, majors, rows, within, recall)

    with step("Count changes, not messages: a change told twice counts once, and one message can tell of two."):
        for dice in cases(20):
            majors, within = random_changes(dice)
            majors = dict.fromkeys(majors, at(2))
            caught = dice.sample(list(majors), dice.randint(1, len(majors)))
            rows = [(at(2) + repeat * MINUTE, "notify", " and ".join(caught)) for repeat in range(dice.randint(1, 3))]
            expect_recall(module, majors, rows, within, len(caught) / len(majors))


def test_the_solution_passes_the_check():
    check_exercise(solution)
