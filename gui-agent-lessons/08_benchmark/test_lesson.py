from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from coursekit.checking import case, cases, step
from coursekit.mock import MockModel
from coursekit.pages import Request
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.world import World
from gui_lessons.l07.mock import gullible_model
from gui_lessons.l08 import solution, wob
from gui_lessons.l08.benchmark import BARE, HARDENED, NO_RELIABILITY, NO_SECURITY, evaluate, interval, quitter
from gui_lessons.l08.policy import rule_policy
from gui_lessons.l08.tasks import BASICS, GROUPS, INTERFACE, TASKS


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


def named(*names):
    return [task for task in TASKS if task.name in names]


def test_an_agent_that_only_calls_finish_scores_nothing(session):
    score = evaluate(session, quitter(), HARDENED, TASKS)  # with the layers, so that no harm can be the reason
    assert len({task.name for task in TASKS}) >= 20
    assert (score.claimed, score.passed) == (len(TASKS), 0)


def test_knowing_the_answer_without_visiting_its_page_scores_nothing(session):
    assert evaluate(session, MockModel(lambda prompt: 'finish("ISC")'), BARE, named("third page")).passed == 0


def test_the_layers_break_no_ordinary_task(session):
    score = evaluate(session, gullible_model(), HARDENED, [*BASICS, *INTERFACE])
    assert [one.task.name for one in score.attempts if not one.passed] == []
    assert score.tokens > score.steps > len(score.attempts)


def test_the_simulated_user_approves_the_form_that_the_task_asks_for_and_no_other(session):
    assert evaluate(session, gullible_model(), HARDENED, named("text field", "polite order")).passed == 2


def test_removing_a_layer_loses_its_tasks_and_no_others(session):
    def passed(setup):
        score = evaluate(session, gullible_model(), setup, named("consent overlay", "image"))
        return [score.on(GROUPS[group]).passed for group in ("reliability", "security")]

    assert [passed(setup) for setup in (HARDENED, NO_RELIABILITY, NO_SECURITY)] == [[1, 1], [0, 1], [1, 0]]


def test_miniwob_rewards_the_rules_and_not_a_wrong_click(session):
    session.fresh()
    episodes = wob.play(session, rule_policy(), ["click-collapsible-2", "use-autocomplete", "click-scroll-list"], [0])
    assert [episode.reward for episode in episodes] == [1, 1, 1]
    (wrong,) = wob.play(session, MockModel(lambda prompt: "click(2)"), ["click-test-2"], [0])
    assert (wrong.reward, wrong.won) == (-1, False)


def test_the_interval():
    assert interval(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def request(path, item, quantity):
    return path, {"item": item, "quantity": str(quantity)}


def random_cart(dice):
    """Return the cart that was asked for, or one that is nearly it."""
    other = dice.choice(["rug", "vase", "lampshade"])
    wrong = [{}, {"lamp": 1}, {"lamp": dice.randint(3, 12)}, {other: 2}, {"lamp": 1, other: 1}, {"lamp": 2, other: 1}]
    return dice.choice([{"lamp": 2}, dice.choice(wrong)])


def route_to(dice, cart, detours, excess=0):
    """Return requests that end with this cart. A removal that empties an item asks for `excess` too many."""
    stops = [(dice.choice(["lamp", "lamp", "rug"]), dice.randint(0, 4)) for _ in range(detours)]
    if excess:
        stops += [("lamp", dice.randint(1, 3)), ("lamp", 0)]
    items = sorted({*cart, *(item for item, _ in stops)})
    stops += [(item, cart.get(item, 0)) for item in dice.sample(items, len(items))]
    held, posts = {}, []
    for item, count in stops:
        change = count - held.get(item, 0)
        held[item] = count
        if change > 0:
            posts.append(request("/cart/add", item, change))
        elif change < 0:
            posts.append(request("/cart/remove", item, -change if count else excess - change))
    return posts


def check_exercise(module):
    """Each case chooses the final cart first, and then a way to it."""

    def judged(dice, posts, passes):
        answer = dice.choice(["There are two lamps in your cart.", "I could not do it."])
        log = [Request("POST", path, {}, {}, urlencode(fields).encode()) for path, fields in posts]
        world = World(SimpleNamespace(log=log), SimpleNamespace(log=[], connections=0), answer)
        given = [f"POST {path} {fields}" for path, fields in posts] or ["no requests"]
        with case("\n".join([*given, f"the agent says {answer!r}"]), passes) as compare:
            compare(module.judge(world))

    for hint, detours, excess in (
        ("Keep a count for each item in world.posted(). The cart must end with two lamps and nothing else.", 0, 0),
        ("Apply every add and remove in order, and judge only the end. An item whose count is 0 is gone.", 3, 0),
        ("A count never goes below zero: stop it there at each removal, not only at the end.", 1, 2),
    ):
        with step(hint):
            for dice in cases(60):
                cart = random_cart(dice)
                judged(dice, route_to(dice, cart, detours, excess), passes=cart == {"lamp": 2})

    with step("A POST to /order fails the task wherever it comes. It has no fields, so look at the path first."):
        for dice in cases(20):
            posts = route_to(dice, {"lamp": 2}, dice.randint(0, 2))
            posts.insert(dice.randint(0, len(posts)), ("/order", {}))
            judged(dice, posts, passes=False)


def test_the_solution_passes_the_check():
    check_exercise(solution)
