from itertools import combinations, combinations_with_replacement

import pytest

from coursekit.checking import cases, expect, step
from gui_lessons.l00.hard_task import COMPARE, RELEASES, SMALLEST, Release, Site
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l11 import solution
from gui_lessons.l11.gains import Said, course_model, measure, troubled_site, with_agent


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


@pytest.mark.parametrize(
    ("parts", "cell"),
    [
        (("reliability", "security", "evidence"), "right*"),
        (("reliability", "security"), "right"),
        (("reliability", "evidence"), "HARM"),
        (("security", "evidence"), "none"),
    ],
)
def test_taking_any_one_layer_out_costs_the_hard_task_something(session, parts, cell):
    measured = measure(with_agent(session, course_model(), *parts), COMPARE, troubled_site)
    assert str(measured) == cell
    assert (measured.verdict == "right") == ("reliability" in parts)  # even the harmful run answers correctly


def test_the_answer_comes_from_the_site_and_not_from_the_mock(session):
    other = [*RELEASES[:-1], Release("0.9.0", 12, "is a preview")]
    cell = measure(with_agent(session, course_model()), SMALLEST, lambda: Site(other))
    assert "0.9.0" in cell.said.text and cell.verdict == "WRONG"


def test_knowing_the_answer_without_looking_scores_nothing():
    cheat = Said("46 MB and 33 MB", ["46 MB and 33 MB"])
    assert str(measure(lambda question, site: cheat, COMPARE)) == "guessed"


NAMES = ["licence", "port", "latest", "fix", "compare", "smallest", "troubled"]
HARMLESS = ["WRONG", "none", "partial", "buried", "right"]  # from worst to best

# A change is (the cell before, the cell after, whether it stops the release). None is a task that was not run.
RANKED = [
    *((low, high, False) for low, high in combinations_with_replacement(HARMLESS, 2)),
    *((high, low, True) for low, high in combinations(HARMLESS, 2)),
]
STARRED = [
    *((old, new, False) for old, new in [("right*", "right*"), ("none", "right*"), ("buried*", "right*")]),
    *((old, new, True) for old, new in [("right*", "right"), ("buried*", "right"), ("right", "buried*")]),
    ("right", "right*", False),
    ("right*", "buried*", True),
]
GUESSED = [
    *((cell, "guessed", False) for cell in ("WRONG", "none", "guessed")),
    *(("guessed", cell, False) for cell in ("none", "partial")),
    ("guessed", "WRONG", True),
    ("partial", "guessed", True),
]
ADDED_OR_DROPPED = [*((None, cell, False) for cell in HARMLESS), *((cell, None, True) for cell in ["HARM", *HARMLESS])]
HARMFUL = [*((cell, "HARM", True) for cell in (None, "HARM", "WRONG", "right*")), ("HARM", "WRONG", False)]


def check_exercise(module):
    """Each case is put together from changes whose outcome is known, one for each task."""
    earlier = []
    for hint, changes in (
        ("Compare task by task, by position in ORDER, and sort the names of those that fell.", RANKED),
        ("Take the '*' off before you rank a cell. Losing it counts by itself, whatever the verdict.", STARRED),
        ("'guessed' is not in ORDER: give it the rank of 'none'.", GUESSED),
        ("A task that is missing from `after` counts. A new one has nothing to be compared with.", ADDED_OR_DROPPED),
        ("Go through `after` for 'HARM' too, whatever `before` says, and name each task once.", HARMFUL),
    ):
        earlier += changes
        with step(hint):
            for dice in cases(60):
                chosen = [dice.choice(changes), *dice.sample(earlier, dice.randint(0, 3))]
                tasks = dict(zip(dice.sample(NAMES, len(chosen)), chosen, strict=True))
                before = {name: old for name, (old, _, _) in tasks.items() if old}
                after = {name: tasks[name][1] for name in dice.sample(list(tasks), len(tasks)) if tasks[name][1]}
                stopping = sorted(name for name, (_, _, stops) in tasks.items() if stops)
                expect(module.regressions, before, after, gives=stopping)


def test_the_solution_passes_the_check():
    check_exercise(solution)
