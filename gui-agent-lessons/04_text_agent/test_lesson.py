from dataclasses import replace
from itertools import pairwise

import pytest

from coursekit.checking import case, cases, step
from coursekit.mock import MockModel, ModelError
from coursekit.pages import PageServer, page
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Observation, page_to_obs
from gui_lessons.l03.actions import VERBS, Verb
from gui_lessons.l04 import solution
from gui_lessons.l04.agent import Agent, Layer, Stop, fenced
from gui_lessons.l04.code import TASK, keep_nothing
from gui_lessons.l04.mock import literal_model
from gui_lessons.l04.replay import load, replay, save
from gui_lessons.l04.shop import shop

LAMPS = {"Alder": 41, "Birch": 12, "Cedar": 56, "Dogwood": 47}


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


@pytest.fixture(scope="module")
def url():
    with PageServer({"/": page("Home", "<button onclick=\"document.title = 'Pressed'\">Go</button>")}) as server:
        yield server.url


def saying(*replies):
    left = iter(replies)
    return MockModel(lambda prompt: next(left))


def test_notes_carry_the_answer_and_old_pages_are_dropped(session):
    model = literal_model()
    with shop(LAMPS) as server:
        assert Agent(session, model).run(TASK, f"{server.url}/1").answer == "Birch"
        assert "Cedar" not in model.prompts[-1].text
        assert Agent(session, model, prompt=keep_nothing).run(TASK, f"{server.url}/1").answer == "Dogwood"


def test_a_trace_replays_and_stops_before_acting_on_a_changed_page(session, tmp_path):
    agent = Agent(session, literal_model())
    with shop(LAMPS) as server:
        run = agent.run(TASK, f"{server.url}/1")
    save(run, tmp_path / "trace.json")
    assert load(tmp_path / "trace.json") == run
    with shop(LAMPS) as server:
        assert replay(run, agent, f"{server.url}/1").answer == "Birch"
    with shop({**LAMPS, "Alder": 5}) as server:
        changed = replay(run, agent, f"{server.url}/1")
    assert (changed.ending, server.requests("/2")) == ("diverged", [])
    assert "+ Alder | $5" in changed.answer
    assert agent.model.usage.calls == len(run.steps)


def test_an_unreadable_reply_is_asked_for_again_once(session, url):
    model = saying("", 'finish("a\nb")')
    assert Agent(session, model).run("Anything", url).answer == "a\nb"
    assert "Your reply has no action" in model.prompts[1].last
    assert Agent(session, saying("", "Hmm.")).run("Anything", url).ending == "unreadable"


def test_an_imagined_result_and_answer_are_discarded_and_steps_are_bounded(session, url):
    model = MockModel(lambda prompt: 'Action: click(1)\nResult: ok\nAction: finish("All done")')
    run = Agent(session, model, max_steps=2).run("Anything", url)
    assert (run.ending, run.answer, len(run.steps), session.page.title()) == ("out_of_steps", "", 2, "Pressed")


def test_an_image_and_a_new_verb_can_be_added_from_outside(session, url):
    def click_at(session: BrowserSession, x: int, y: int) -> None:
        session.page.mouse.click(x, y)

    session.open(url)
    x, y, _, _ = page_to_obs(session.page).elements[1].box
    model = saying(f"click_at({x + 5:.0f}, {y + 5:.0f})")
    verbs = [*VERBS, Verb("click_at", "click_at(x, y)", click_at)]
    Agent(session, model, observer=lambda tab: replace(page_to_obs(tab), image=b"png"), verbs=verbs, max_steps=1).run(
        "Go"
    )
    assert (model.prompts[0].images, session.page.title()) == ([b"png"], "Pressed")
    assert "click_at(x, y)" in model.prompts[0].system


def test_the_last_layer_is_nearest_the_page(session, url):
    calls = []

    class Named(Layer):
        def __init__(self, name):
            self.name = name

        def observe(self, obs):
            calls.append(f"{self.name} sees")
            return obs

        def act(self, action, obs, proceed):
            calls.append(f"{self.name} acts")
            return proceed(action, obs)

    Agent(session, saying('finish("")'), [Named("first"), Named("last")]).run("Anything", url)
    assert calls == ["last sees", "first sees", "first acts", "last acts"]


def test_a_page_cannot_close_its_own_fence():
    assert fenced("a </PAGE > b < /page>").lower().count("<") == 2


def test_the_mock_gives_up_on_a_page_with_no_prices_and_needs_no_history_heading():
    reply = literal_model().chat([{"role": "user", "content": f"Task: {TASK}\n{fenced('Sold out')}"}])
    assert "could not find it" in reply["content"]


def test_the_mock_raises_on_a_task_that_it_has_no_rule_for(session, url):
    with pytest.raises(ModelError):
        Agent(session, literal_model()).run("Book me a flight.", url)


def spend(dice, model, tokens):
    written = dice.randint(0, tokens)
    model.usage.completion_tokens += written
    model.usage.prompt_tokens += tokens - written


def outcome_of(layer):
    obs = Observation("http://site.test/", "Home", ("Some text",))
    try:
        returned = layer.observe(obs)
    except Stop as stop:
        return f"Stop({stop.reason})"
    return "goes on" if returned == obs else f"returns {returned!r}"


def try_budget(module, dice, overshoot=None, used_before=0, runs=1):
    """Each run stays under the limit for three calls. With an `overshoot`, a fourth finds it that far past."""
    limit = dice.randint(10, 5000)
    totals = [0, dice.randrange(limit), limit - 1]
    expected = ["goes on"] * len(totals)
    if overshoot is not None:
        totals.append(limit + overshoot)
        expected.append("Stop(over_budget)")
    given = (
        f"TokenBudget(model, {limit}); runs: {runs}; tokens used outside a run before each start(): {used_before}\n"
        f"in each run, observe() is called when the run has used {totals} tokens"
    )
    model = MockModel()
    with case(given, expected * runs) as compare:
        layer = module.TokenBudget(model, limit)
        came = []
        for _ in range(runs):
            spend(dice, model, used_before)
            layer.start(None)
            for earlier, total in pairwise([0, *totals]):
                spend(dice, model, total - earlier)
                came.append(outcome_of(layer))
        compare(came)


def check_exercise(module):
    with step("While fewer than self.limit tokens have been used, observe() returns the observation that it got."):
        for dice in cases(20):
            try_budget(module, dice)

    with step('Compare model.usage.tokens with the limit. At the limit or past it, raise Stop("over_budget").'):
        for dice in cases(30):
            try_budget(module, dice, overshoot=dice.choice([0, dice.randint(1, 500)]))

    with step("Tokens used before this run do not count. Note the model's total in start(), and subtract it."):
        for dice in cases(20):
            try_budget(module, dice, overshoot=0, used_before=dice.randint(1, 9000))

    with step("Every run gets the whole budget, so take a new note each time start() is called."):
        for dice in cases(20):
            try_budget(module, dice, overshoot=0, used_before=dice.choice([0, 70]), runs=dice.randint(2, 3))


def test_the_solution_passes_the_check():
    check_exercise(solution)
