import pytest

from ambient_lessons.l00.baseline import Item, ask, items_of, research
from ambient_lessons.l00.story import REVERSAL, TOPIC, UPDATE
from ambient_lessons.l02.watcher import Change, diff, snapshot_of
from ambient_lessons.l03 import solution
from ambient_lessons.l03.incremental import Finding, update
from ambient_lessons.l03.mock import researcher
from coursekit.checking import cases, expect, step
from coursekit.lesson import pages_of
from coursekit.mock import MockModel, ModelError

PROMISE = Item("Policy", "Quillstore 3 will be supported until 2028.")
PRICE = Item("Policy", "It costs $40.")


def snapshot(day):
    return snapshot_of(items_of((pages_of("ambient/00") / f"day{day}.html").read_text("utf-8")))


def test_no_change_costs_no_call():
    model = researcher()
    assert update(model, TOPIC, [PROMISE], []).conclusions == [PROMISE]
    assert model.prompts == []


def test_two_changes_give_one_cheaper_call_a_correction_first_and_the_same_report_as_a_fresh_run():
    model, fresh = researcher(), researcher()
    brief = update(model, TOPIC, research(researcher(), TOPIC, snapshot(1).values()), diff(snapshot(1), snapshot(4)))
    assert set(brief.conclusions) == set(research(fresh, TOPIC, snapshot(4).values()))
    assert model.usage.calls == 1 and model.usage.tokens < fresh.usage.tokens
    assert "Official drivers" not in model.prompts[0].text
    text = brief.text("the-url")
    assert text.startswith("CORRECTED\n  was: Quillstore 3 will be supported until 31 December 2028.")
    assert text.index(REVERSAL.words) < text.index(UPDATE.words) and "source: the-url, Support policy" in text


def test_a_notice_elsewhere_on_the_page_overturns_a_conclusion_through_the_context():
    notice = "Quillstore 3 will no longer be supported."
    brief = update(researcher(), TOPIC, [PRICE, PROMISE], [Change("News", "", notice)])
    assert brief.findings == [Finding("News", notice, PROMISE.text)]
    assert brief.conclusions == [PRICE, Item("News", notice)]


def test_a_removed_promise_leaves_the_report():
    brief = update(researcher(), TOPIC, [PRICE, PROMISE], [Change("Policy", PROMISE.text, "")])
    assert brief.conclusions == [PRICE] and "(removed from the page)" in brief.text("url")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        '{"answers": 7}',
        '{"answers": ["yes"]}',
        'Sure!\n```json\n{"answers": [{"question": 1, "now": "It is free.", "overturns": 9}]}\n```',
        '{"answers": [{"question": 1, "now": null, "overturns": true}]}',
    ],
)
def test_a_bad_reply_neither_invents_nor_loses_a_change(reply):
    change = Change("Policy", PRICE.text, "It costs $48.")
    brief = update(MockModel(lambda prompt: reply), TOPIC, [PROMISE, PRICE], [change])
    assert brief.findings == [Finding("Policy", change.new, PRICE.text)]
    assert brief.conclusions == [PROMISE, Item("Policy", change.new)]


def test_the_mock_refuses_a_foreign_prompt():
    with pytest.raises(ModelError):
        ask(researcher(), "You write poems.", "One about the sea, please.")


WORDS = ["support", "update", "release", "fee", "june", "driver", "backup", "index"]
PARTS_OF_WORDS = ["port", "date", "lease"]


def sharing(dice, words, count):
    """A conclusion with `count` of these words. Its other words keep it from being a quotation."""
    text = [*dice.sample(words, count), *dice.sample(PARTS_OF_WORDS, dice.randint(0, 2)), f"n{dice.randrange(1000)}"]
    return Item(dice.choice("AB"), " ".join(text))


def ranking(dice, words):
    """Three conclusions, each sharing fewer words than the one before."""
    counts = sorted(dice.sample(range(len(words) + 1), 3), reverse=True)
    return [sharing(dice, words, count) for count in counts]


def expect_ranking(module, dice, change, ranked, limit):
    expect(module.context_for, change, dice.sample(ranked, len(ranked)), limit, gives=ranked[:limit])


def check_exercise(module):
    """Each case writes its conclusions in their right order, and then shuffles them."""
    with step("Count the whole words that each conclusion shares with `change.new`, and return the highest first."):
        for dice in cases(20):
            words = dice.sample(WORDS, 4)
            expect_ranking(module, dice, Change("A", "", " ".join(words)), ranking(dice, words), 3)

    with step("Cut the ranked list to `limit` items. A shorter list is returned whole."):
        for dice in cases(20):
            words = dice.sample(WORDS, 4)
            expect_ranking(module, dice, Change("A", "", " ".join(words)), ranking(dice, words), dice.randint(0, 5))

    with step("Collect the words of both `change.old` and `change.new`. Either of them may be empty."):
        for dice in cases(30):
            words, cut = dice.sample(WORDS, 4), dice.randint(1, 4)
            change = Change("A", " ".join(words[:cut]), " ".join(words[cut:]))
            expect_ranking(module, dice, change, ranking(dice, words), 3)

    with step("Put the words of both sides in lower case, and in sets, so that a repeated word counts once."):
        for dice in cases(20):
            first, second, third = dice.sample(WORDS, 3)
            change = Change("A", "", f"{first.title()} {second} {third} {third} {third}")
            ranked = [Item("A", f"{first} {second.upper()}"), Item("A", f"{third} {third} {third}")]
            expect_ranking(module, dice, change, ranked, 2)

    with step("Rank first by whether the text is a substring of `change.old`, and only then by shared words."):
        for dice in cases(30):
            words = dice.sample(WORDS, 6)
            change = Change("A", " ".join(words[:3]), " ".join(words[3:]))
            quoted = [Item("B", " ".join(words[:2])), Item("A", dice.choice(words[:3]))]
            others = [sharing(dice, words, 5), Item("A", change.new)]
            expect_ranking(module, dice, change, quoted + others, dice.randint(1, 4))

    with step("Leave ties in the order of `earlier`. sorted() does, unless you reverse its result or sort by text."):
        for dice in cases(20):
            words, count = dice.sample(WORDS, 4), dice.randint(0, 2)
            tied = [sharing(dice, words, count) for _ in range(3)]
            expect(module.context_for, Change("A", "", " ".join(words)), tied, 2, gives=tied[:2])


def test_the_solution_passes_the_check():
    check_exercise(solution)
