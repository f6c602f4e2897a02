import io
from dataclasses import replace

import pytest
from PIL import Image

from coursekit.checking import case, cases, step
from coursekit.mock import ModelError
from coursekit.pages import PageServer
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation
from gui_lessons.l03.actions import Action, execute
from gui_lessons.l04.world import attempt
from gui_lessons.l05 import solution, vision
from gui_lessons.l05.mock import marks_in, seeing_model
from gui_lessons.l05.twins import TWINS, board
from gui_lessons.l05.vision import POINT, agent_for, draw_marks, marked_obs


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


def passes(session, route, task, model=None):
    return attempt(replace(agent_for(route, session, model or seeing_model()), max_steps=1), task).passed


@pytest.mark.parametrize("name", ["swatches", "chart"])
def test_the_picture_wins_both_twins_where_the_text_has_nothing(session, name):
    assert [passes(session, "vision", task) for task in TWINS[name]] == [True, True]
    assert not passes(session, "text", TWINS[name][0])


def test_a_clipped_name_needs_the_text_and_the_vision_route_is_not_slipped_any(session):
    model = seeing_model()
    assert not passes(session, "vision", TWINS["files"][0], model)
    assert "quarterly" not in model.prompts[0].text and len(model.prompts[0].images) == 1
    assert passes(session, "hybrid", TWINS["files"][0])


def test_without_marks_the_mock_sees_the_button_and_cannot_name_it(session, monkeypatch):
    monkeypatch.setattr(vision, "draw_marks", lambda screenshot, elements: screenshot)
    assert not passes(session, "vision", TWINS["swatches"][0])


def test_the_mock_believes_the_numbers_in_the_picture(session, monkeypatch):
    def swapped(screenshot, elements):
        return draw_marks(screenshot, [replace(element, id=3 - element.id) for element in elements])

    monkeypatch.setattr(vision, "draw_marks", swapped)
    tried = attempt(agent_for("vision", session, seeing_model()), TWINS["swatches"][0])
    assert tried.world.posted() == [("/pick", {"choice": "Red"})]


def test_the_mock_raises_on_a_task_that_it_has_no_rule_for(session):
    with pytest.raises(ModelError):
        passes(session, "text", replace(TWINS["chart"][0], sentence="Describe the chart."))


def test_every_tag_can_be_read_even_at_the_edge_of_the_picture():
    blank = io.BytesIO()
    Image.new("RGB", (600, 200), "white").save(blank, "PNG")
    boxes = [(-20, -5, 50, 30), (595, 100, 50, 30), *((50 * at, 100, 40, 30) for at in range(10))]
    elements = [Element(number, "button", "", box=box) for number, box in enumerate(boxes, 1)]
    found = marks_in(Image.open(io.BytesIO(draw_marks(blank.getvalue(), elements))))
    assert list(found) == list(range(1, 13)) and found[12] == (450, 100)


def test_a_point_stays_inside_a_canvas_and_follows_it_when_it_moves(session):
    with PageServer({"/": board("labels", "chart"), "/pick": "ok"}) as site:
        session.open(site.url)
        obs = marked_obs(session.page)
        left, top = map(round, obs.elements[3].box[:2])

        def point(*args):
            return execute(session, Action("point", args), obs, [POINT]).code

        assert (point(1, 50, 70), point(3, 50, 70)) == ("wrong_element", "arguments")
        session.page.evaluate("document.body.style.marginLeft = '150px'")
        assert point(3, left + 180, top + 100) == "ok"
    assert [request.form() for request in site.requests("/pick")] == [{"choice": "190"}]


NAMES = ["Save", "Edit", "Close", "Next", "Help", "Share", "Undo", "Print"]


def control(role, name, href="", **state):
    return Element(0, role, name, {"disabled": False, **state}, href)


def try_pages(module, pages_for):
    """`pages_for(name)` gives (controls, answer) pairs. Each is mixed with controls that need no picture."""
    for dice in cases(15):
        name, *others = dice.sample(NAMES, dice.randint(1, 4))
        plain = [control(dice.choice(["button", "textbox", "checkbox"]), other) for other in others]
        for special, answer in pages_for(name):
            mixed = dice.sample([*plain, *special], len(plain) + len(special))
            elements = [replace(element, id=number) for number, element in enumerate(mixed, 1)]
            shown = [f"{element} to {element.href}" if element.href else str(element) for element in elements]
            with case("\n".join(shown) or "a page with no controls", answer) as compare:
                compare(module.needs_picture(Observation("http://site.test/", "", ("Some text", *elements))))


def canvases_and_nameless(name):
    yield [], False
    yield [control("button", name)], False
    yield [control("canvas", name)], True
    yield [control("button", "")], True
    yield [control("link", "", "/home")], True


def namesakes(name):
    yield [control("button", name), control("button", name)], True
    yield [control("textbox", name), control("textbox", name)], True
    yield [control("button", name), control("link", name, "/a")], False


def links(name):
    here, there = control("link", name, f"/{name.lower()}/1"), control("link", name, f"/{name.lower()}/2")
    yield [here, there], True
    yield [here, here], False
    yield [here, here, there], True
    yield [here, here, control("button", name), control("button", name)], True
    yield [here, replace(here, name=f"{name} now")], False


def disabled(name):
    yield [control("button", "", disabled=True)], False
    yield [control("canvas", name, disabled=True)], False
    yield [control("button", name), control("button", name, disabled=True)], False
    yield [control("button", name), control("button", name), control("button", name, disabled=True)], True


def check_exercise(module):
    with step("Go through obs.elements.values(). Return True for a canvas or an empty name, and otherwise False."):
        try_pages(module, canvases_and_nameless)
    with step("Return True if any two controls, wherever they are, have the same label: the role and the name."):
        try_pages(module, namesakes)
    with step("Two links with one label are harmless if their href is the same. A button's empty href is no address."):
        try_pages(module, links)
    with step('Before anything else, leave out the controls whose state.get("disabled") is true.'):
        try_pages(module, disabled)


def test_the_solution_passes_the_check():
    check_exercise(solution)
