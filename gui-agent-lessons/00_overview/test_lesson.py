import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import ModelError
from gui_lessons.l00 import solution
from gui_lessons.l00.baseline import Source, answer, fetched, get, snippets
from gui_lessons.l00.hard_task import COMPARE, FIX, QUESTIONS, RELEASES, Site, rows
from gui_lessons.l00.mock import reading_model


def verdicts(gather):
    found = []
    for question in QUESTIONS:
        with Site() as site:
            found.append(question.verdict(answer(reading_model(), question.text, gather(site.url, "q")), site))
    return found


def test_the_baseline():
    assert verdicts(snippets) == ["right", "none", "WRONG", "none", "none", "WRONG"]
    assert verdicts(fetched) == ["right", "right", "none", "none", "none", "none"]


def test_the_same_mock_answers_everything_once_it_is_shown_the_list():
    def everything(url, question):
        listed = "".join(get(f"{url}/api/releases?page={page}") for page in (1, 2, 3)).replace('"', "\n")
        return [*fetched(url, question), Source(url, listed, "http")]

    assert verdicts(everything) == ["right"] * len(QUESTIONS)


def test_the_judge_gives_nothing_for_a_guess_a_dump_or_half_an_answer():
    with Site() as site:
        assert FIX.verdict("2.0.0", site) == "guessed"
        get(f"{site.url}/api/releases?page=2")
    assert FIX.verdict("It was 2.0.0.", site) == "right"
    assert FIX.verdict(" ".join(rows(RELEASES)), site) == "buried"
    assert FIX.verdict("12.0.0", site) == "WRONG"
    assert COMPARE.verdict("46 MB", site) == "partial"


def test_the_mock_knows_only_its_prompt():
    assert "9.9.9" in answer(reading_model(), FIX.text, [Source("", "Version 9.9.9 fixed the cache leak.", "http")])
    with pytest.raises(ModelError):
        answer(reading_model(), "Tell me a story.", [])


REMEDIES = ["nothing", "prompt", "fetch", "browser"]


def random_facts(dice, count):
    version = f"{dice.randint(1, 9)}.{dice.randint(0, 9)}"
    name = dice.choice(["MIT", "Apache", "SQLite", "Linux", "Redis"])
    return dice.sample([version, name, str(dice.randint(1000, 9999))], count)


def near_miss(dice, fact):
    if fact.isalpha():
        return dice.choice([f"sub{fact}", f"{fact}ish"])
    if fact.isdigit():
        return dice.choice([f"1{fact}", f"{fact}0"])
    return dice.choice([f"1{fact}", f"{fact}.1", f"1.{fact}", fact.replace(".", "x")])


def facts_held(dice, facts, remedy):
    """Which facts the snippet, the HTML and the answer hold, when this remedy is the right one."""

    def some(pool):
        return [fact for fact in pool if dice.random() < 0.6]

    def all_but_one():
        return dice.sample(facts, len(facts) - 1)

    if remedy == "nothing":
        return some(facts), some(facts), facts
    if remedy == "prompt":
        return facts, some(facts), some(all_but_one())
    snippet = some(all_but_one())
    if remedy == "fetch":
        return snippet, [fact for fact in facts if fact not in snippet], some(all_but_one())
    lost = dice.choice([fact for fact in facts if fact not in snippet])
    return snippet, some([fact for fact in facts if fact != lost]), some(all_but_one())


def try_blame(module, dice, count, spell=str, near_misses=False):
    facts, remedy = random_facts(dice, count), dice.choice(REMEDIES)
    texts = []
    for held in facts_held(dice, facts, remedy):
        said = [spell(fact) for fact in held]
        if near_misses:
            said += [near_miss(dice, fact) for fact in facts if fact not in held]
        dice.shuffle(said)
        texts.append(" and ".join(said) + dice.choice(["", "."]) if said else "Unknown")
    expect(module.blame, facts, *texts, gives=remedy)


def check_exercise(module):
    """Each case starts from a remedy, and writes three texts for which that remedy is right."""
    with step("Look in the answer, then the snippet, then the HTML. A full stop after a fact does not hide it."):
        for dice in cases(40):
            try_blame(module, dice, 1)

    with step("Every fact is needed. For 'fetch', one may be in the snippet and another in the HTML."):
        for dice in cases(80):
            try_blame(module, dice, dice.randint(2, 3))

    with step("Ignore case, both in the facts and in the texts."):
        for dice in cases(40):
            try_blame(module, dice, 3, spell=str.swapcase)

    with step("Match whole facts: re.escape each, and refuse a neighbour that continues the word or the number."):
        for dice in cases(200):
            try_blame(module, dice, dice.randint(1, 2), near_misses=True)


def test_the_solution_passes_the_check():
    check_exercise(solution)
