"""What could be done next on a page, most promising first, and how each move is made."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from evidencekit.answering.queries import search_query
from evidencekit.answering.questions import SubQuestion, names_in
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import printable
from evidencekit.documents import Document
from evidencekit.language.terms import words
from research_assistant.browser.safety import is_sensitive_action
from research_assistant.browser.session import script
from research_assistant.browser.tab import Tab

_NEXT = re.compile(
    r"^\W*(?:next(?: page)?|older(?: \w+)?|(?:load|show|view) more(?: \w+)?|more|下一?页|后一?页|(?:加载|查看)?更多)\W*$|^[›»>→]+$",
    re.I,
)
_REVEALS = re.compile(r"\b(?:show|expand|details?|read more|view|reveal|spec\w*)\b|展开|详情|详细|显示|查看|规格", re.I)
_LISTS = re.compile(r"releases?|changelog|versions?|history|download|news|pricing|版本|发布|更新|价格", re.I)


@dataclass(frozen=True)
class Move:
    """`step` is how it is recorded in evidence, and is enough to make it again."""

    step: str
    promise: float = 0.0
    repeatable: bool = False


async def controls_of(tab: Tab) -> list[dict[str, Any]]:
    found = await tab.bounded(lambda: tab.page.evaluate(script("controls"))) if tab.page else []
    return [{**control, "label": printable(control["label"])} for control in found] if isinstance(found, list) else []


def moves_on(controls: list[dict[str, Any]], document: Document, part: SubQuestion, tab: Tab) -> list[Move]:
    asked = words(part.whole)
    wanted = asked - words(document.title)  # the site's own name is in every link
    moves = [Move("scroll", 0.5, repeatable=True)]
    for control in controls:
        kind, label, url = control["kind"], control["label"], control["url"].partition("#")[0]
        shared = len(wanted & words(f"{label} {unquote(url.rstrip('/').rpartition('/')[2])}"))
        turns = bool(_NEXT.search(label) or control["next"])
        page_number = 2.5 - int(label) / 1000 if label.isdecimal() and 1 < int(label[:4]) < 1000 else 0
        if kind == "details":
            moves.append(Move("expand", 20))
        elif kind == "search":
            unseen = [name for name in names_in(part.whole) if name.lower() not in document.text.lower()]
            keywords = search_query(part, [], 6).split()
            novel = [word for word in keywords if not words(word) <= words(document.text[:20_000])]
            moves.append(Move(f"search {' '.join(unseen[:1] or novel[:1] or keywords[:2])}", 3.5 if unseen else 2))
        elif kind == "link":
            promise = 3 + 1.5 * shared if shared else 4 if turns else page_number or float(bool(_LISTS.search(label)))
            if promise and tab.job.scope.refusal(url) is None:
                moves.append(Move(f"open {url}", promise))
        elif label and not is_sensitive_action(label):
            reveals = kind == "tab" or _REVEALS.search(label)
            promise = 4.6 if turns else 6 + shared if shared else 5 if reveals else page_number or 1.5
            moves.append(Move(f"click {label}", promise, repeatable=turns))
    return moves


async def make(tab: Tab, step: str) -> Document | Failure:
    verb, _, argument = step.partition(" ")
    if verb == "open":
        return await tab.open(argument)
    kinds = {"click": ("tab", "button"), "search": ("search",)}.get(verb, ())
    matching = [
        c for c in await controls_of(tab) if c["kind"] in kinds and (verb == "search" or c["label"] == argument)
    ]
    if tab.page is None or (kinds and not matching):
        return Failure("stale", f"the page no longer offers: {step}")

    async def act() -> None:
        if verb == "expand":
            await tab.page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")
        elif verb == "scroll":
            await tab.page.evaluate("() => scrollTo(0, document.documentElement.scrollHeight)")
            await tab.page.wait_for_timeout(150)
        else:
            target = tab.page.locator(f'[data-research-control="{int(matching[0]["number"])}"]').first
            if verb == "search":
                await target.fill(argument)
                await target.press("Enter")
            else:
                # Sent to the element itself: a real click would land on whatever a page lays over it.
                await target.evaluate("control => control.click()")
            await tab.page.wait_for_timeout(50)

    return await tab.after(act)
