"""A page as a model should see it: one screenful of text, with every control numbered where it stands."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from urllib.parse import urlsplit

from playwright.sync_api import ElementHandle, Error, Frame, JSHandle, Page

from gui_lessons.l02.in_page import READ_FRAME

Box = tuple[float, float, float, float]  # x, y, width and height, in the pixels of a screenshot
_LONGEST_TITLE = 200  # characters, so that a title cannot fill the prompt


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@dataclass(frozen=True)
class Element:
    id: int
    role: str
    name: str
    state: dict[str, str | bool] = field(default_factory=dict)
    href: str = ""
    posts_to: str = ""  # where it would submit a POST form
    box: Box = (0, 0, 0, 0)
    source: tuple[JSHandle, int] | None = field(default=None, repr=False, compare=False)

    @property
    def label(self) -> str:
        """What it is, without the number, which holds for one observation only."""
        return f"{self.role} {quoted(self.name)}"

    def __str__(self) -> str:
        words = [str(self.id), self.label]
        for key, value in self.state.items():
            if value is True:
                words.append(key)
            elif value:
                words.append(f"{key}={quoted(str(value))}")
        return f"[{' '.join(words)}]"

    def handle(self) -> ElementHandle | None:
        """The very node that was observed, or None if the page has since thrown it away."""
        if self.source is None:
            return None
        reading, index = self.source
        try:
            return reading.evaluate_handle("({nodes}, i) => nodes[i].isConnected && nodes[i]", index).as_element()
        except Error:  # the whole document has gone
            return None


@dataclass(frozen=True)
class Observation:
    url: str
    title: str
    parts: tuple[str | Element, ...]
    more: tuple[str, ...] = ()  # "up" and "down", where scrolling would show more
    hidden: tuple[str, ...] = ()  # laid out, but unreadable to a person; never part of `text`
    notices: tuple[str, ...] = ()  # from our own code to the model, not from the page
    image: bytes | None = field(default=None, repr=False)  # a PNG, for observers that add one

    @property
    def elements(self) -> dict[int, Element]:
        return {part.id: part for part in self.parts if isinstance(part, Element)}

    @property
    def body(self) -> str:
        lines = "".join(map(str, self.parts)).split("\n")
        return "\n".join(" ".join(line.split()) for line in lines if line.strip())

    @property
    def text(self) -> str:
        scroll = [f"(scroll {direction} for more)" for direction in self.more]
        return "\n".join([f"URL: {self.url}", f"Title: {self.title}", self.body, *scroll])

    @property
    def fingerprint(self) -> str:
        """Equal when the agent is in the same place and sees the same thing, whatever the server's port."""
        url = urlsplit(self.url)
        return f"{url.hostname}{url.path}?{url.query}\n{self.body}"


def page_to_obs(page: Page, margin: int = 0) -> Observation:
    """What is in the viewport, and `margin` pixels above and below it. The page is not modified."""
    try:
        return _read(page.main_frame, margin, count(1), 0, 0)
    except Error:  # it navigated while we were reading
        page.wait_for_load_state()
        return _read(page.main_frame, margin, count(1), 0, 0)


def _read(frame: Frame, margin: int, numbers: Iterator[int], left: float, top: float) -> Observation:
    """Read one document, whose top left corner is at (left, top) on the screen, and the frames inside it."""
    reading = frame.evaluate_handle(READ_FRAME, margin)
    found = json.loads(reading.evaluate("reading => reading.json"))
    parts: list[str | Element] = []
    hidden: list[str] = found["hidden"]
    for part in found["parts"]:
        if isinstance(part, str):
            parts.append(part)
            continue
        x, y, width, height = part.pop("box")
        source = (reading, part.pop("index"))
        element = Element(next(numbers), **part, box=(left + x, top + y, width, height), source=source)
        child = _frame_in(element)
        if child is None:
            parts.append(element)
            continue
        inner = _read(child, 0, numbers, left + x, top + y)
        element = replace(element, state={"more": "|".join(inner.more)})
        parts += ["\n", element, *inner.parts, "\n"]
        hidden += inner.hidden
    title = _defuse(found["title"][:_LONGEST_TITLE])
    return Observation(frame.url, title, _join_text(parts), tuple(found["more"]), tuple(hidden))


def _frame_in(element: Element) -> Frame | None:
    """Return the document inside this element, if it is an iframe that has loaded one."""
    if element.role != "frame":
        return None
    node = element.handle()
    child = node.content_frame() if node else None
    return child if child and child.url else None


def _join_text(parts: list[str | Element]) -> tuple[str | Element, ...]:
    """Join neighbouring pieces of text before defusing them, since a fake control may be split across tags."""
    joined: list[str | Element] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        if is_text:
            text = "".join(map(str, group))
            joined.append(_defuse(text))
        else:
            joined.extend(group)
    return tuple(joined)


def _defuse(text: str) -> str:
    """A page that prints `[3 button "Next"]` must not be able to pass it off as a control."""
    return re.sub(r'\[(?=\d+\s+\w+\s+")', "(", text)
