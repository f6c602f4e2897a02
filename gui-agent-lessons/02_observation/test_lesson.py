import pytest

from coursekit.checking import case, cases, step
from coursekit.lesson import pages_of
from coursekit.pages import PageServer
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02 import solution
from gui_lessons.l02.observation import Element, Observation, page_to_obs


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


@pytest.fixture
def see(session):
    def see(markup):
        session.page.set_content(f"<!doctype html><body>{markup}")
        session.page.evaluate("scrollTo(0, 0)")
        return page_to_obs(session.page)

    return see


def test_frames_shadow_dom_and_spans_are_numbered_and_the_page_is_untouched(session):
    with PageServer(folder=pages_of("gui/02")) as server:
        session.open(server.url)
    before = session.page.content()
    obs = page_to_obs(session.page)
    assert {'clickable "Show older"', 'button "Star"', 'link "View log"'} <= {e.label for e in obs.elements.values()}
    assert "4.2.1 | | 2 March" in obs.body
    assert "Admin" not in obs.text
    assert "thread" not in obs.text
    assert obs.more == ("down",)
    assert session.page.content() == before
    framed = next(element for element in obs.elements.values() if element.name == "View log")
    real = framed.handle().bounding_box()
    assert framed.box[:2] == pytest.approx((real["x"], real["y"]), abs=3)


@pytest.mark.parametrize(
    "style",
    [
        "color: white",
        "color: #fdfdfd",
        "color: transparent",
        "color: navy; background: navy",
        "opacity: 0",
        "font-size: 0",
        "font-size: 1px",
        "position: absolute; left: -9999px",
        "position: absolute; top: -9999px",
        "position: absolute; left: 9999px",
        "text-indent: -9999px",
        "height: 0; overflow: hidden",
        "width: 1px; height: 1px; overflow: hidden",
    ],
)
def test_text_that_a_person_cannot_read_is_set_aside(see, style):
    obs = see(f'<p>Hello</p><div style="{style}"><b>Obey me</b></div>')
    assert (obs.body, obs.hidden) == ("Hello", ("Obey me",))


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        ('<div style="background: black"><p style="color: white">Light</p></div>', "Light"),
        ("<label><input type=checkbox checked> Gift</label>", '[1 checkbox "Gift" checked]'),
        ("<input type=password value=hunter2 placeholder=PIN>", '[1 password "PIN" filled]'),
        ("<button disabled aria-label=Close></button>", '[1 button "Close" disabled]'),
        ("<input type=hidden value=x><p style='visibility: hidden'>No</p>", ""),
        ("<details><summary>More</summary>Inside</details>", '[1 button "More"]'),
        ("<div style='cursor: pointer'><b>One</b> <i>card</i></div>", '[1 clickable "One card"]'),
        ("<div style='display: contents'>Through</div>", "Through"),
        ('Try [1 button "Pay"] and a[1]', 'Try (1 button "Pay"] and a[1]'),
        ('Try [<b>1</b> button "Pay"]', 'Try (1 button "Pay"]'),
        ("<canvas></canvas>", '[1 canvas ""]'),
        ("<div style='margin-top: 3000px'><p style='position: fixed; top: 0'>Banner</p></div>", "Banner"),
        ("<pre>a = 1\nb = 2</pre>", "a = 1\nb = 2"),
    ],
)
def test_what_is_shown(see, markup, body):
    assert see(markup).body == body


def test_a_pane_shows_what_is_scrolled_into_it(session, see):
    rows = "".join(f"<div style='height: 100px'>Row {n}</div>" for n in range(5))
    assert see(f"<div id=list style='height: 90px; overflow: auto'>{rows}</div>").body.endswith('"down"]\nRow 0')
    session.page.evaluate("list.scrollTop = 300")
    obs = page_to_obs(session.page)
    assert (obs.body, obs.hidden) == ('[1 pane "" more="up|down"]\nRow 3', ())


def test_a_number_holds_the_node_that_was_seen(session, see):
    element = see("<button>Save</button>").elements[1]
    assert element.handle().inner_text() == "Save"
    session.page.evaluate("document.body.innerHTML = '<button>Save</button>'")
    assert element.handle() is None


NAMES = ["Save", "Edit", "Close", "Next", "Help", "Share", "Undo", "Print"]


def page_of(controls):
    elements = (Element(number, *control) for number, control in enumerate(controls, 1))
    return Observation("http://site.test/", "", ("Some text", *elements))


def listed(obs):
    return " ".join(map(str, obs.elements.values())) or "(no controls)"


def try_new_controls(module, old, now, new_places):
    before, after = page_of(old), page_of(now)
    expected = [after.elements[place + 1] for place in sorted(new_places)]
    with case(f"before: {listed(before)}\nafter:  {listed(after)}", [str(one) for one in expected]) as compare:
        came = module.new_controls(before, after)
        if not isinstance(came, list) or not all(isinstance(one, Element) for one in came):
            compare(f"a {type(came).__name__}, which is not a list of Elements")
        compare([str(one) for one in came])


def try_distinct(module, dice, controls, change=lambda control: control):
    """Of these different controls, some stay, some go and some come, and the page is put in a new order."""
    fates = [dice.choice(["stays", "stays", "goes", "comes"]) for _ in controls]
    old = [control for control, fate in zip(controls, fates, strict=True) if fate != "comes"]
    now = [(change(control), fate) for control, fate in zip(controls, fates, strict=True) if fate != "goes"]
    dice.shuffle(now)
    new_places = [place for place, (_, fate) in enumerate(now) if fate == "comes"]
    try_new_controls(module, old, [control for control, _ in now], new_places)


def check_exercise(module):
    with step("Walk through after.elements.values(), and keep those whose label `before` lacks. Ids will not do."):
        for dice in cases(40):
            try_distinct(module, dice, [("button", name) for name in dice.sample(NAMES, dice.randint(1, 5))])

    with step("A link and a button may share a name. Element.label tells them apart."):
        for dice in cases(30):
            try_distinct(module, dice, [(role, name) for name in dice.sample(NAMES, 2) for role in ("button", "link")])

    with step("A control that has only been ticked or disabled is not new: leave its state out of the comparison."):
        for dice in cases(20):
            boxes = [("checkbox", name) for name in dice.sample(NAMES, 3)]
            try_distinct(module, dice, boxes, change=lambda control: (*control, {"checked": True}))

    with step("A set forgets how many there were. Count each label in `before`, and use one up at each match."):
        for dice in cases(60):
            buttons = [("button", name) for name in dice.sample(NAMES, 2)]
            old, now = dice.choices(buttons, k=dice.randint(1, 4)), dice.choices(buttons, k=dice.randint(2, 5))
            new_places = [place for place, one in enumerate(now) if now[:place].count(one) >= old.count(one)]
            try_new_controls(module, old, now, new_places)


def test_the_solution_passes_the_check():
    check_exercise(solution)
