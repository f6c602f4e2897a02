from datetime import timedelta, timezone

import pytest

from ambient_lessons.l00 import solution
from ambient_lessons.l00.baseline import Item, SourceError, ask, fetch, full_report, items_of, research
from ambient_lessons.l00.mock import reader
from ambient_lessons.l00.story import EVENTS, REVERSAL, TOPIC, Story, StoryClock, at, day_of
from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel, ModelError


def test_the_page_follows_the_clock_and_matches_the_answer_key():
    clock = StoryClock()
    with Story(clock) as story:
        for day in (1, 2, 3, 4):
            clock.now = at(day)
            html = fetch(story.page_url)
            assert [event.words in html for event in EVENTS] == [day >= event.page for event in EVENTS]
        clock.now = at(5)
        with pytest.raises(SourceError, match="http_503"):
            fetch(story.page_url)
    assert story.visits == [(at(1), 200), (at(2), 200), (at(3), 200), (at(4), 200), (at(5), 503)]


def test_the_day_does_not_depend_on_the_clocks_zone():
    assert day_of(at(2, 23).astimezone(timezone(timedelta(hours=8)))) == 2


def test_a_quiet_day_costs_a_whole_report_and_only_asking_finds_the_reversal():
    clock, model, reports, costs = StoryClock(), reader(), [], []
    with Story(clock) as story:
        for day in (1, 2, 4):
            clock.now, before = at(day), model.usage.tokens
            reports.append(full_report(model, TOPIC, story.page_url))
            costs.append(model.usage.tokens - before)
    assert reports[0] == reports[1] and costs[0] == costs[1] > 0
    assert [REVERSAL.words in report for report in reports] == [False, False, True]


def test_each_item_is_sent_once_so_the_baseline_is_not_padded():
    model = reader()
    with Story(StoryClock()) as story:
        items = items_of(fetch(story.page_url))
    research(model, TOPIC, items)
    sent = "\n".join(prompt.text for prompt in model.prompts)
    assert {sent.count(item.text) for item in items} == {1}


def test_a_sentence_that_the_page_does_not_hold_is_no_conclusion():
    inventive = MockModel(lambda prompt: "- It is free.\n- It is fast.\n- ")
    assert research(inventive, TOPIC, [Item("Speed", "It is fast. Try it.")]) == [Item("Speed", "It is fast.")]


def test_another_topic_gives_another_report():
    items = [Item("Speed", "Quillstore 4 is fast. Backups are slow.")]
    assert research(reader(), "Are Backups safe?", items) == [Item("Speed", "Backups are slow.")]
    assert research(reader(), "anything new?", items) == []


def test_the_mock_refuses_a_foreign_prompt():
    with pytest.raises(ModelError):
        ask(reader(), "You write poems.", "One about the sea, please.")


def random_lines(dice):
    """Three groups with no line in common: lines that stay, lines that appear and lines that vanish."""
    lines = [f"{dice.choice(['fee', 'port', 'limit'])} {number}" for number in dice.sample(range(10, 100), 9)]
    return [lines[start : start + dice.randint(0, 3)] for start in (0, 3, 6)]


def mixed(dice, staying, news):
    """The staying lines in any order, with the news among them in its own order."""
    lines = dice.sample(staying, len(staying))
    for place, line in zip(sorted(dice.sample(range(len(staying + news)), len(news))), news, strict=True):
        lines.insert(place, line)
    return lines


def untidy(dice, lines):
    padded = [" " * dice.randint(0, 2) + line + " " * dice.randint(0, 2) for line in lines]
    return "\n".join(mixed(dice, dice.choice([[], [""], ["  "]]), padded))


def check_exercise(module):
    """Each case chooses what appears and what vanishes, and then writes the two reports."""
    with step("Split each report into lines. Return a pair of lists; the first holds the lines that only today has."):
        for dice in cases(20):
            staying, appeared, _ = random_lines(dice)
            expect(module.compare, "\n".join(staying), "\n".join(staying + appeared), gives=(appeared, []))

    with step(
        "The second list holds the lines that only yesterday has. Test membership, not position, and keep order."
    ):
        for dice in cases(40):
            staying, appeared, vanished = random_lines(dice)
            yesterday, today = mixed(dice, staying, vanished), mixed(dice, staying, appeared)
            expect(module.compare, "\n".join(yesterday), "\n".join(today), gives=(appeared, vanished))

    with step("Look for a line in the other report's list of lines, not in its text, and do not change its case."):
        for dice in cases(20):
            line = f"fee {dice.randint(10, 99)}"
            old, new = dice.sample([line, f"{line}0", line.upper()], 2)
            expect(module.compare, old, new, gives=([new], [old]))

    with step("Strip each line before you compare, and then leave out those that are empty."):
        for dice in cases(30):
            staying, appeared, vanished = random_lines(dice)
            yesterday, today = mixed(dice, staying, vanished), mixed(dice, staying, appeared)
            expect(module.compare, untidy(dice, yesterday), untidy(dice, today), gives=(appeared, vanished))


def test_the_solution_passes_the_check():
    check_exercise(solution)
