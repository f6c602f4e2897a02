"""What could be done next on a page, most promising first, and how each move is made."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import unquote

from evidencekit.answering.queries import search_query
from evidencekit.answering.questions import SubQuestion
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import printable
from evidencekit.documents.model import Document
from evidencekit.language.names import names_in
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.sources.browser.safety import is_sensitive_action
from research_assistant.sources.browser.session import script
from research_assistant.sources.browser.tab import Tab

_NEXT_PAGE = pattern("browsing.next_page")
_REVEALS = pattern("browsing.reveals")
_LISTING = pattern("browsing.listing")
_CONTROLS_FOR = {"click": ("tab", "button"), "search": ("search",)}
_TEXT_CONSULTED = 20_000  # characters of the page, when choosing what to search for

# The promise of each kind of move. Only their order matters: what stays on the page comes before what leaves it.
_EXPAND = 20
_MATCHING_BUTTON = 6  # and 1 for each word of the question in its label
_REVEALING_BUTTON = 5
_NEXT_BUTTON = 4.6
_NEXT_LINK = 4
_SEARCH_FOR_NAME = 3.5
_MATCHING_LINK = 3  # and 1.5 for each word
_PAGE_NUMBER = 2.5  # the lowest number first
_SEARCH = 2
_ANY_BUTTON = 1.5
_LISTING_LINK = 1
_SCROLL = 0.5

Control = dict[str, Any]  # as controls.js describes it


@dataclass(frozen=True)
class Move:
    """Something to do on a page. `step`, such as "click Next", is recorded in evidence and can be made again."""

    step: str
    promise: float = 0.0
    repeatable: bool = False

    @property
    def verb(self) -> str:
        """What it does, such as "open", "click" or "search"."""
        return self.step.partition(" ")[0]

    @property
    def argument(self) -> str:
        """The address, label or words that it does that with."""
        return self.step.partition(" ")[2]


async def controls_of(tab: Tab) -> list[Control]:
    """Return what could be followed, pressed or searched on the open page."""
    if tab.page is None:
        return []
    found = await tab.bounded(lambda: tab.page.evaluate(script("controls")))
    if not isinstance(found, list):
        return []
    return [{**control, "label": printable(control["label"])} for control in found]


def moves_on(controls: list[Control], document: Document, part: SubQuestion, tab: Tab) -> list[Move]:
    """Return the allowed moves that have any promise for this question."""
    wanted = words(part.whole) - words(document.title)  # the site's own name is in every link
    moves = [Move("scroll", _SCROLL, repeatable=True)]
    for control in controls:
        label, url = control["label"], control["url"].partition("#")[0]
        last_segment = unquote(url.rstrip("/").rpartition("/")[2])
        shared = len(wanted & words(f"{label} {last_segment}"))
        if control["kind"] == "details":
            moves.append(Move("expand", _EXPAND))
        elif control["kind"] == "search":
            moves.append(_search(document, part))
        elif control["kind"] == "link":
            promise = _link_promise(control, shared)
            if promise and tab.job.scope.refusal(url) is None:
                moves.append(Move(f"open {url}", promise))
        elif label and not is_sensitive_action(label):
            moves.append(Move(f"click {label}", _button_promise(control, shared), repeatable=_turns_page(control)))
    return moves


def _turns_page(control: Control) -> bool:
    return bool(control["next"] or _NEXT_PAGE.search(control["label"]))


def _page_number_promise(label: str) -> float:
    if label.isdecimal() and 1 < int(label[:4]) < 1000:
        return _PAGE_NUMBER - int(label) / 1000
    return 0


def _link_promise(control: Control, shared: int) -> float:
    if shared:
        return _MATCHING_LINK + 1.5 * shared
    if _turns_page(control):
        return _NEXT_LINK
    if _LISTING.search(control["label"]):
        return _LISTING_LINK
    return _page_number_promise(control["label"])


def _button_promise(control: Control, shared: int) -> float:
    if _turns_page(control):
        return _NEXT_BUTTON
    if shared:
        return _MATCHING_BUTTON + shared
    if control["kind"] == "tab" or _REVEALS.search(control["label"]):
        return _REVEALING_BUTTON
    return _page_number_promise(control["label"]) or _ANY_BUTTON


def _search(document: Document, part: SubQuestion) -> Move:
    """Search for what the page does not show yet: a name if one is missing, or else a keyword."""
    unseen_names = [name for name in names_in(part.whole) if name.lower() not in document.text.lower()]
    if unseen_names:
        return Move(f"search {unseen_names[0]}", _SEARCH_FOR_NAME)
    keywords = search_query(part, [], keywords=6).split()
    on_page = words(document.text[:_TEXT_CONSULTED])
    unseen = [word for word in keywords if not words(word) <= on_page]
    query = unseen[0] if unseen else " ".join(keywords[:2])
    return Move(f"search {query}", _SEARCH)


async def make(tab: Tab, step: str) -> Document | Failure:
    """Make a move, and return the page as it then is."""
    verb, _, argument = step.partition(" ")
    if verb == "open":
        return await tab.open(argument)
    stale = Failure("stale", f"the page no longer offers: {step}")
    controls = await controls_of(tab)
    if tab.page is None:
        return stale
    if verb == "expand":
        return await tab.after(lambda: _expand(tab.page))
    if verb == "scroll":
        return await tab.after(lambda: _scroll(tab.page))
    for control in controls:
        if control["kind"] in _CONTROLS_FOR.get(verb, ()) and (verb == "search" or control["label"] == argument):
            return await tab.after(partial(_operate, tab.page, control, argument))
    return stale


async def _expand(page: Any) -> None:
    await page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")


async def _scroll(page: Any) -> None:
    await page.evaluate("() => scrollTo(0, document.documentElement.scrollHeight)")
    await page.wait_for_timeout(150)


async def _operate(page: Any, control: Control, text: str) -> None:
    target = page.locator(f'[data-research-control="{int(control["number"])}"]').first
    if control["kind"] == "search":
        await target.fill(text)
        await target.press("Enter")
    else:
        # Sent to the element itself: a real click would land on whatever a page lays over it.
        await target.evaluate("control => control.click()")
    await page.wait_for_timeout(50)
