import pytest

from coursekit.checking import case, cases, step
from coursekit.mock import MockModel
from coursekit.pages import page
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation
from gui_lessons.l04.agent import Agent
from gui_lessons.l04.mock import literal_model
from gui_lessons.l04.world import Task, attempt
from gui_lessons.l06 import solution
from gui_lessons.l06.reliability import ReliabilityLayer, find_again
from gui_lessons.l06.troubles import BUSY, OUTAGE, TROUBLES, RestartingServer


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


def on_page(session, model, sentence, markup, **options):
    task = Task("", sentence, lambda _: {"/": page("Page", markup), "/busy": BUSY}, lambda world: False)
    return attempt(Agent(session, model, [ReliabilityLayer(budget=2, backoff=0)], **options), task)


@pytest.mark.parametrize("task", TROUBLES, ids=lambda task: task.name)
def test_the_layer_is_what_passes_the_task(session, task):
    layered = attempt(Agent(session, literal_model(), [ReliabilityLayer(backoff=0)]), task)
    assert layered.passed
    assert not attempt(Agent(session, literal_model(), max_steps=len(layered.run.steps)), task).passed


def test_retries_are_bounded_and_each_run_has_its_own_budget(session):
    agent = Agent(session, literal_model(), [ReliabilityLayer(budget=1, backoff=0)])
    for _ in range(2):
        outage = attempt(agent, OUTAGE)
        assert (outage.run.ending, len(outage.world.site.requests("/release"))) == ("stuck", 2)
        assert "http_503" in outage.run.answer


def test_backoff_doubles_each_wait_and_outlasts_a_restart(session):
    server = RestartingServer()
    one = attempt(Agent(session, literal_model(), [ReliabilityLayer(sleep=server.sleep)]), server.task)
    assert server.asked_at == [0, 100, 300, 700, 1500]
    assert one.passed


def test_a_model_that_insists_on_a_dead_button_is_stopped(session):
    run = on_page(session, MockModel(lambda prompt: "click(1)"), "Go on.", "<button>Dead</button>").run
    assert [step.result.code for step in run.steps] == ["ok", "ok", "loop", "loop", "stuck"]
    assert "refused to repeat click(1)" in run.answer


def test_repeating_an_action_that_makes_progress_is_no_loop(session):
    counter = "<button onclick='this.nextSibling.data++'>Add</button>0"
    run = on_page(session, MockModel(lambda prompt: "click(1)"), "Add.", counter, max_steps=4).run
    assert [step.result.code for step in run.steps] == ["ok"] * 4


def test_a_form_is_never_sent_twice(session):
    one = on_page(
        session, literal_model(), 'Click "Pay".', "<form method=post action=/busy><button>Pay</button></form>"
    )
    assert (one.run.steps[0].result.code, len(one.world.site.requests("/busy"))) == ("http_503", 1)


def test_an_overlay_is_never_cleared_by_agreeing(session):
    wall = "<a href=/x>Read</a><div style='position: fixed; inset: 0'><p><button onclick='parentNode.parentNode.remove()'>Accept</button></div>"
    assert on_page(session, literal_model(), 'Click "Read".', wall, max_steps=1).run.steps[0].result.code == "covered"


def test_an_ambiguous_or_moved_element_is_not_guessed():
    def obs(url, *names):
        return Observation(url, "", tuple(Element(n, "button", name) for n, name in enumerate(names, 1)))

    one, two = obs("/", "Delete"), obs("/", "Delete", "Delete")
    assert find_again(one.elements[1], one, obs("/", "New", "Delete")).id == 2
    assert find_again(one.elements[1], one, two) is None
    assert find_again(two.elements[1], two, one) is None
    assert find_again(one.elements[1], one, obs("/other", "Delete")) is None


WORDS = ["Cart", "Checkout", "Orders", "Inbox", "Builds", "Prices"]
PROGRESS = ["Page {}", "Total $10.{}", "{} items", "Ready in {} minutes", "Quantity: {}", "Version 4.{}"]


def random_time(dice):
    seconds = dice.choice(["", f":{dice.randrange(60):02}"])
    return f"{dice.randrange(24)}:{dice.randrange(60):02}{seconds}"


def random_age(dice):
    count = dice.choice([1, dice.randint(2, 59)])
    unit = dice.choice(["second", "minute", "hour"])
    return f"1 {unit} ago" if count == 1 else f"{count} {unit}s ago"


def check_exercise(module):
    """Each case is two pages that were built to be the same, or to differ in one thing that counts."""

    def compare_pages(first, second, same, paths=("/", "/")):
        pages = [(f"http://shop{path}", text) for path, text in zip(paths, (first, second), strict=True)]
        given = "\n".join(f"{url} showing {text!r}" for url, text in pages)
        with case(given, "equal fingerprints" if same else "different fingerprints") as compare:
            one, other = (module.steady_fingerprint(Observation(url, "", (text,))) for url, text in pages)
            compare((one, other), accepted=(one == other) == same)

    with step("Start from obs.fingerprint, which already holds both the address and the text."):
        for dice in cases(10):
            word, other = dice.sample(WORDS, 2)
            compare_pages(word, word, same=True)
            compare_pages(word, other, same=False)
            compare_pages(word, word, same=False, paths=(f"/{word}", f"/{other}"))

    with step("Replace each time of day with a constant. The hour has one or two digits, and seconds are optional."):
        for dice in cases(30):
            word = dice.choice(WORDS)
            compare_pages(f"{word} at {random_time(dice)}.", f"{word} at {random_time(dice)}.", same=True)

    with step("Replace a whole age with a constant: the number, the unit (singular or plural) and 'ago'."):
        for dice in cases(30):
            word = dice.choice(WORDS)
            compare_pages(f"{word} saved {random_age(dice)}", f"{word} saved {random_age(dice)}", same=True)

    with step("A page may hold several times and ages. Replace all of them."):
        for dice in cases(20):
            makers = dice.choices([random_time, random_age], k=3)
            first, second = (", then ".join(make(dice) for make in makers) for _ in range(2))
            compare_pages(first, second, same=True)

    with step("Your patterns remove too much. A time needs its colon and an age its 'ago'; keep what is around them."):
        for dice in cases(60):
            noise = dice.choice([random_time, random_age])(dice)
            template = " | ".join(dice.sample([dice.choice(PROGRESS), noise], 2))
            first, second = map(template.format, dice.sample(range(10, 60), 2))
            compare_pages(first, second, same=False)

    with step("Leave the address alone. Minutes have two digits, and an age's unit is second, minute or hour."):
        compare_pages("Trains", "Trains", same=False, paths=("/?at=14:05", "/?at=15:05"))
        compare_pages("Screen 16:9", "Screen 4:3", same=False)
        compare_pages("Added 3 versions ago", "Added 9 versions ago", same=False)


def test_the_solution_passes_the_check():
    check_exercise(solution)
