from dataclasses import replace
from datetime import UTC, datetime

import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel
from coursekit.pages import PageServer, page
from gui_lessons.l00.hard_task import FIX, RELEASES, Site
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.agent import Agent
from gui_lessons.l10 import solution
from gui_lessons.l10.evidence import Notebook, verify, with_notebook
from gui_lessons.l10.mock import browsing_model

NOON = datetime(2030, 1, 15, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


def test_evidence_leads_back_to_a_page_that_has_no_address_and_notices_an_edit(session):
    agent, notebook = Agent(session, browsing_model()), Notebook(lambda: NOON)
    with Site() as site:
        with_notebook(agent, notebook).run(FIX.text, site.url)
        (item,) = notebook.evidence
        assert (item.url, item.accessed_at) == (f"{site.url}/releases", NOON)
        assert list(map(str, item.moves)) == ['click link "Releases"', 'click button "Next"']
        calls = agent.model.usage.calls
        site.routes["/"] = site.home.replace("<h1>", '<a href="/jobs">Jobs</a><h1>')  # every number moves up by one
        assert verify(item, agent) == "still there"
        site.releases = [replace(one, megabytes=50) for one in RELEASES]
        assert (verify(item), verify(item, agent)) == ("was there", "changed")
        for home in (page("No links"), site.home + '<a href="/other">Releases</a>', None):
            site.routes["/"] = home
            assert verify(item, agent) == "unreadable"
    assert agent.model.usage.calls == calls
    assert verify(replace(item, quote="Version 1.0.0 fixed it")) == "tampered"
    assert verify(replace(item, snapshot=item.snapshot + " More.")) == "tampered"


def test_only_words_that_a_person_could_see_can_be_cited(session):
    quotes = ['"It costs $9."', '"It is free."', '" "', "3", '"It  costs\\n$5."']
    replies = iter(f"Action: cite({quote})" for quote in quotes)
    agent, notebook = Agent(session, MockModel(lambda _: next(replies)), max_steps=len(quotes)), Notebook()
    with PageServer({"/": page("Shop", "It costs $5.", '<p style="color: white">It is free.</p>')}) as site:
        run = with_notebook(agent, notebook).run("Find the price.", site.url)
    assert [step.result.code for step in run.steps] == [*["not_on_page"] * 3, "arguments", "ok"]
    assert [verify(item) for item in notebook.evidence] == ["was there"]


def random_list(dice):
    """Return a quote, and the row beside it, which differs in one digit. Each has 25 characters."""
    major, size = dice.randint(1, 9), dice.randint(10, 99)
    return [f"Version {major}.{minor}.0 needs {size} MB" for minor in dice.sample(range(10), 2)]


def blotted(dice, quote, count):
    """Overwrite one end of the quote. Its ratio is then (25 - count) / 25, so 10 gives exactly 0.6."""
    return dice.choice(["#" * count + quote[count:], quote[:-count] + "#" * count])


def check_exercise(module):
    def became(dice, quote, neighbour, lines, gives):
        before = "\n".join(["Releases", *dice.sample([quote, neighbour], 2)])
        now = "\n".join(["Releases", *dice.sample(lines, len(lines))])
        expect(module.what_became_of, quote, before, now, gives=gives)

    with step("Split `now` into lines. If the quote is one of them, return it."):
        for dice in cases(10):
            quote, neighbour = random_list(dice)
            became(dice, quote, neighbour, [quote, neighbour, blotted(dice, quote, 2)], gives=quote)

    with step("Otherwise return the whole line that is most like the quote: see difflib.get_close_matches."):
        for dice in cases(30):
            quote, neighbour = random_list(dice)
            edited = dice.choice([blotted(dice, quote, dice.randint(1, 4)), f"{quote} (old)"])
            became(dice, quote, neighbour, [edited, blotted(dice, quote, dice.randint(7, 9))], gives=edited)

    with step("A line counts only if its ratio is 0.6 or more. If none does, return None."):
        for dice in cases(20):
            quote, neighbour = random_list(dice)
            count = dice.randint(9, 12)
            edited = blotted(dice, quote, count)
            became(dice, quote, neighbour, [edited], gives=edited if count <= 10 else None)

    with step("Before you compare, leave out each line that is also a whole line of `before`."):
        for dice in cases(20):
            quote, neighbour = random_list(dice)
            edited = dice.choice([blotted(dice, quote, dice.randint(3, 8)), quote.removesuffix(" MB")])
            became(dice, quote, neighbour, [neighbour], gives=None)
            became(dice, quote, neighbour, [neighbour, edited], gives=edited)


def test_the_solution_passes_the_check():
    check_exercise(solution)
