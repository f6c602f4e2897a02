import string
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import case, cases, step
from coursekit.lesson import Options
from coursekit.pages import PageServer, Reply, page
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation, page_to_obs
from gui_lessons.l03 import solution
from gui_lessons.l03.actions import VERBS, Action, ActionError, execute, parse
from gui_lessons.l03.code import order

values = st.integers(-999_999_999, 999_999_999) | st.integers(0, 3) | st.text()
actions = st.builds(Action, st.sampled_from([verb.name for verb in VERBS]), st.lists(values, max_size=3).map(tuple))


@given(actions, st.text())
def test_an_action_survives_printing_whatever_follows_it(action, rest):
    assert parse(f"Thought: go on\nAction: {action}{rest}") == ("go on", action)


@given(actions, actions, st.sampled_from(["{}", "```\n{}\n```", "Sure. Action: `{}`", "<think>\nback()\n</think>{}"]))
def test_the_first_action_is_taken_out_of_any_wrapping(first, second, wrapping):
    assert parse(wrapping.format(first) + f"\nResult: ok\nAction: {second}")[1] == first


@given(st.text() | st.text("click(\"'\\),1 \n-").map("click({}".format))
def test_any_text_is_an_action_or_advice(reply):
    try:
        action = parse(reply)[1]
    except ActionError as error:
        assert error.code == "syntax"
    else:
        assert parse(str(action))[1] == action


@given(actions)
def test_a_verb_is_given_only_elements_that_were_observed(action):
    obs = Observation("", "", (Element(1, "button", "Save"),))
    try:
        bound = next(verb for verb in VERBS if verb.name == action.verb).bind(action, obs)
    except ActionError as error:
        assert error.code in ("arguments", "no_element")
    else:
        assert bound == [obs.elements[arg] if isinstance(arg, int) else arg for arg in action.args]


def test_an_answer_with_line_breaks_is_accepted_whole():
    assert parse('Action: finish("One (a).\nAction: back()\n三")')[1].args == ("One (a).\nAction: back()\n三",)


@pytest.mark.parametrize("reply", ["", 'finish("cut off at the lim', "<think>\nclick(1)", "click(1 + 1)", "click(x)"])
def test_what_is_not_a_whole_action_is_not_guessed_at(reply):
    with pytest.raises(ActionError):
        parse(reply)


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


def do(session, reply, verbs=VERBS):
    return execute(session, parse(reply)[1], page_to_obs(session.page), verbs)


def test_advice_is_what_gets_the_order_placed(session):
    assert order(session, Options(), str)
    assert not order(session, Options(), lambda result: "ok" if result.ok else "failed")


@pytest.mark.parametrize(
    ("markup", "reply", "code", "advice"),
    [
        ("<button>A</button>", "hover(1)", "unknown_verb", "click, type"),
        ("<button>A</button>", 'type(1, "x")', "wrong_element", "Use click"),
        ("<button>A</button><div style='position: fixed; inset: 0'>Cookies</div>", "click(1)", "covered", "Cookies"),
        ("<input readonly>", 'type(1, "x")', "disabled", "read-only"),
        ("<input type=date>", 'type(1, "3 May")', "arguments", "YYYY-MM-DD"),
        ("<select><option>S<option disabled>M</select>", 'select(1, "M")', "no_option", 'of: "S".'),
        ("Short", 'scroll("down")', "at_end", "nothing further"),
        ("<button onclick='confirm(`Really?`)'>A</button>", "click(1)", "ok", "Really?"),
    ],
)
def test_a_result_says_what_to_do(session, markup, reply, code, advice):
    session.page.set_content(markup)
    result = do(session, reply)
    assert result.code == code
    assert advice in result.message


def test_a_replaced_element_is_not_clicked_by_position(session):
    session.page.set_content("<button>Keep</button>")
    obs = page_to_obs(session.page)
    session.page.evaluate("document.body.innerHTML = '<button onclick=this.remove()>Delete</button>'")
    assert execute(session, Action("click", (1,)), obs).code == "stale"
    assert session.page.inner_text("body") == "Delete"


@pytest.mark.parametrize(
    "box", ["<div style='height: 150px; overflow: auto'>{}</div>", '<iframe srcdoc="<!doctype html>{}"></iframe>']
)
def test_panes_and_frames_scroll(session, box):
    session.page.set_content(box.format("<div style='height: 200px'></div>End"))
    assert "End" not in page_to_obs(session.page).body
    assert do(session, 'scroll("down", 1)').ok
    assert "End" in page_to_obs(session.page).body


def test_a_form_that_fails_at_its_own_address_is_not_ok(session):
    def route(request):
        return Reply(
            page("Form", "<form method=post><button>Go</button></form>"), 500 if request.method == "POST" else 200
        )

    with PageServer({"/": route}) as server:
        session.open(server.url)
        assert do(session, "click(1)").code == "http_500"


def test_a_link_that_never_answers_costs_one_step_and_the_page_stays_usable(session):
    routes = {"/": page("Home", "<a href=/hangs>Go</a>"), "/hangs": Reply("Too late", delay=600)}
    with PageServer(routes) as server:
        session.open(server.url)
        session.context.set_default_timeout(1500)
        result = do(session, "click(1)")
        session.context.set_default_timeout(session.timeout * 1000)
        assert (result.code, page_to_obs(session.page).title) == ("browser", "Home")


KEYS = ("Enter", "Escape", "Tab")
RECORD_KEYS = "() => { window.pressed = []; document.onkeydown = e => { pressed.push([e.key, e.target.title]) } }"


def random_form(session, dice):
    """Three textboxes, and then four controls in which no key may be pressed."""
    names = dice.sample(["City", "Street", "Author", "Title", "Colour", "Brand", "Size"], 7)
    markup = (
        "<input title={}><input title={}><input title={}><button title={}></button><input type=checkbox title={}>"
        "<input disabled title={}><p style='position: relative'><input title={}>"
        "<span style='position: absolute; inset: 0'>Cookies</span>"
    )
    session.page.set_content(markup.format(*names))
    return list(page_to_obs(session.page).elements.values())


def try_press(module, session, element, key, refusal=None, note=""):
    expected = {"error": refusal, "pressed": [] if refusal else [f"{key} in {element.name}"]}
    given = f"press(session, {element}, {key!r}){note}"
    session.page.evaluate(RECORD_KEYS)
    code, message = None, ""
    with case(given, expected) as compare:
        try:
            module.press(session, element, key)
        except ActionError as error:
            code, message = error.code, str(error)
        pressed = [f"{name} in {where}" for name, where in session.page.evaluate("pressed")]
        compare({"error": code, "pressed": pressed})
    if refusal == "arguments":
        with case(given, f"a message that lists {', '.join(KEYS)}") as compare:
            compare(message, accepted=all(allowed in message for allowed in KEYS))


def check_exercise(module):
    with BrowserSession() as session:
        *boxes, button, checkbox, disabled, covered = random_form(session, next(cases(1)))

        with step("Get the element's node as _type does, and press the key that you were given on that node."):
            for dice, key in zip(cases(6), KEYS * 2, strict=True):
                try_press(module, session, dice.choice(boxes), key)

        with step('Before touching the page, raise ActionError("arguments", ...) for other keys, and list KEYS in it.'):
            others = ["Control+a", "Shift+Tab", "Delete", "enter", "Esc", "End"]
            for dice, key in zip(cases(len(others)), others, strict=True):
                try_press(module, session, dice.choice(boxes), key, "arguments")
                try_press(module, session, dice.choice(boxes), dice.choice(string.ascii_letters), "arguments")

        with step("Enter on a button would click it. Tell reach() which role you accept."):
            try_press(module, session, button, "Enter", "wrong_element")
            try_press(module, session, checkbox, "Tab", "wrong_element")

        with step("Take the node from reach(), which also refuses a control that is disabled or covered."):
            try_press(module, session, disabled, "Enter", "disabled")
            try_press(module, session, covered, "Escape", "covered", ", which is behind a banner")


def test_the_solution_passes_the_check():
    with ThreadPoolExecutor(1) as worker:  # one thread can hold only one sync Playwright, and the fixture has this one
        worker.submit(check_exercise, solution).result()
