"""Set-of-marks: a screenshot with lesson 02's numbers drawn on it, so that a model which sees a thing can name it."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import Page

from coursekit.mock import Message, Model
from gui_lessons.l01.session import HEIGHT, WIDTH, BrowserSession
from gui_lessons.l02.observation import Element, Observation, page_to_obs
from gui_lessons.l03.actions import VERBS, ActionError, Verb, reach
from gui_lessons.l04.agent import Agent, Step, trimmed_prompt

INK = (200, 0, 200)
ROUTES = ("text", "vision", "hybrid")


def tag(number: int) -> Image.Image:
    """Pillow's own bitmap font, doubled: the same pixels on every machine, and large enough to survive a resize."""
    small = Image.new("RGB", (6 * len(str(number)) + 4, 11), INK)
    ImageDraw.Draw(small).text((2, 0), str(number), "white", ImageFont.load_default_imagefont())
    return small.resize((small.width * 2, small.height * 2), Image.Resampling.NEAREST)


def draw_marks(screenshot: bytes, elements: Iterable[Element]) -> bytes:
    """Outline and number each element on the picture. In the page, marks could shift the layout or catch a click."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    pen = ImageDraw.Draw(picture)
    tags = []
    for element in elements:
        x, y, width, height = map(round, element.box)
        pen.rectangle((x, y, x + width, y + height), outline=INK, width=2)
        label = tag(element.id)
        # Above the corner, so that it hides nothing of its own control; and never off the picture.
        left = min(max(x, 0), picture.width - label.width)
        top = max(y - label.height, 0)
        tags.append((label, (left, top)))
    for label, corner in tags:  # last, or a later outline would strike a number out
        picture.paste(label, corner)
    marked = io.BytesIO()
    picture.save(marked, "PNG", compress_level=1)
    return marked.getvalue()


def marked_obs(page: Page) -> Observation:
    """Return the text observation, with a screenshot that bears the same numbers."""
    obs = page_to_obs(page)
    screenshot = page.screenshot(scale="css")
    marked = draw_marks(screenshot, obs.elements.values())
    return replace(obs, image=marked)


def picture_prompt(task: str, steps: Sequence[Step], obs: Observation) -> list[Message]:
    """The picture alone. The loop still holds the elements, and that is how click(3) finds its node."""
    unnamed = [replace(step, target="") for step in steps]
    wordless = replace(obs, title="", parts=("See the screenshot.",))
    return trimmed_prompt(task, unnamed, wordless)


def _point(session: BrowserSession, canvas: Element, x: int, y: int) -> None:
    """Click at a point of the screenshot, in a canvas only: elsewhere it would bypass the checks on a number."""
    node = reach(canvas, "canvas")
    left, top, width, height = canvas.box
    in_canvas = left <= x < left + width and top <= y < top + height
    on_screen = 0 <= x < WIDTH and 0 <= y < HEIGHT
    if not (in_canvas and on_screen):
        span = f"x from {left:.0f} to {left + width:.0f}, and y from {top:.0f} to {top + height:.0f}"
        raise ActionError("arguments", f"That point is outside [{canvas.id}], which has {span}.")
    now = node.bounding_box()
    if now is None:
        raise ActionError("stale", f"[{canvas.id}] has gone. Look again.")
    session.page.mouse.click(now["x"] + x - left, now["y"] + y - top)  # it may have moved since the screenshot


POINT = Verb("point", "point(3, 410, 250), which clicks at x=410, y=250 of the screenshot, inside canvas 3", _point)


def agent_for(route: str, session: BrowserSession, model: Model) -> Agent:
    """Return lesson 04's agent, set up to see text, a screenshot, or both."""
    text = Agent(session, model)
    hybrid = replace(text, observer=marked_obs, verbs=(*VERBS, POINT))
    vision = replace(hybrid, prompt=picture_prompt)
    agents = {"text": text, "vision": vision, "hybrid": hybrid}
    return agents[route]
