"""Deep browsing: keep making the most promising move until the question is settled or the steps run out."""

import asyncio
import re
from dataclasses import replace

from evidencekit.answering.questions import SubQuestion, expected_kind, names_in, supplies
from evidencekit.answering.selection import select
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.documents import Document
from evidencekit.language.terms import words
from evidencekit.retrieval.index import PassageIndex
from research_assistant.browser.moves import Move, controls_of, make, moves_on
from research_assistant.browser.tab import Tab

_PER_PAGE = 3
_CHARACTERS = 2400
_FRUITLESS = 3  # moves in a row that change nothing
_NO_PROGRESS = ("no_progress", "the page did not change")
# No one entry of a list can show that it is the smallest, or that there are no others.
_WHOLE_LIST = re.compile(
    r"\b(?:(?:small|larg|bigg|high|low|cheap|old|earli|fast|slow|long|short|few)est|most|least|all|every|each|compare)\b|最[大小高低多少早快慢贵便]|所有|全部|每个|比较",
    re.I,
)
_FILLER = words("version number latest current newest release many much long 版本 版本号 最新 当前")


def settles(part: SubQuestion, evidence: list[Evidence]) -> bool:
    """One quote names the subject, has the kind of value wanted, and holds most of the question's words."""
    asked, kind = words(part.text) - _FILLER or words(part.whole), expected_kind(part.text)
    if _WHOLE_LIST.search(part.text):
        return False
    named = words(" ".join(names_in(part.text)))
    for item in evidence[:3]:
        held = words(item.grounds)
        if (
            named <= held
            and len(asked & held) >= 0.7 * len(asked)
            and supplies(kind, f"{item.section[-1:]} {item.text}", part.whole)
        ):
            return True
    return False


def flags_of(document: Document) -> list[str]:
    return sorted(document.traits & {"injection", "model_read"})


class Explorer:
    def __init__(self, tab: Tab, part: SubQuestion, steps: int) -> None:
        self._tab, self._job, self._part, self._steps = tab, tab.job, part, steps
        self._index = PassageIndex()
        self._taken: dict[tuple[str, str], Evidence] = {}
        self._best: list[Evidence] = []
        self._seen: set[str] = set()
        self._done: set[tuple[str, str]] = set()
        self._links: dict[str, tuple[Move, list[str]]] = {}  # links stay usable after their page is left

    async def explore(self, url: str) -> list[Evidence] | Failure:
        """A failure where the first page cannot be read; later losses are noted in the job."""
        try:
            return await self._explore(url)
        finally:
            self._index.close()

    async def _explore(self, url: str) -> list[Evidence] | Failure:
        move, trail, fruitless = Move(f"open {url}"), list[str](), 0
        document: Document | None = None
        dead_control = False
        for step in range(1, self._steps + 1):
            self._done.add(self._key(move, document))
            outcome = await make(self._tab, move.step)
            if isinstance(outcome, Failure):
                if step == 1 or outcome.reason == "crashed":
                    return self._best or outcome
                lost = self._job.unread if move.step.startswith("open ") else self._job.stopped
                lost.append(Unread.of(move.step.removeprefix("open ") if lost is self._job.unread else url, outcome))
                document = None
            else:
                fresh = outcome.sha256 not in self._seen
                fruitless = 0 if fresh else fruitless + 1
                dead_control = not fresh and (dead_control or move.step.startswith("click "))
                if fresh and move.repeatable:
                    self._done.discard(self._key(move, document))
                document, trail = outcome, [*trail, move.step]
                if fresh and await self._study(document, trail):
                    break
            if step == self._steps or fruitless >= _FRUITLESS:
                if self._steps > 1:
                    why = _NO_PROGRESS if fruitless >= _FRUITLESS else ("step_limit", "BROWSER_MAX_STEPS was reached")
                    self._job.stopped.append(Unread(url, *why))
                break
            if (chosen := await self._next(document, trail)) is None:
                self._job.stopped += [Unread(url, *_NO_PROGRESS)] * dead_control
                break
            move, trail = chosen
        return self._best

    def _key(self, move: Move, document: Document | None) -> tuple[str, str]:
        anywhere = document is None or move.step.startswith(("open ", "search "))
        return (
            move.step,
            "" if anywhere or document is None else document.sha256 if move.step == "expand" else document.url,
        )

    async def _study(self, document: Document, trail: list[str]) -> bool:
        """Rank this page with all before it, and photograph its best quotes while it is still on screen."""
        self._seen.add(document.sha256)
        self._done.add((f"open {document.url}", ""))
        self._job.read.append(document.url)
        await asyncio.to_thread(self._index.put, document.sha256, document)
        chosen = await asyncio.to_thread(select, [self._index], self._part, _CHARACTERS, self._job.models)
        wanted = len(chosen.evidence) if _WHOLE_LIST.search(self._part.text) else _PER_PAGE
        for item in chosen.evidence[: wanted if self._steps > 1 else 1]:
            if item.sha256 == document.sha256 and (item.url, item.quote) not in self._taken:
                picture = await self._tab.photograph(item.quote)
                self._taken[item.url, item.quote] = replace(
                    item, steps=trail, screenshot=picture, flags=flags_of(document)
                )
        best = [
            replace(taken, score=item.score)
            for item in chosen.evidence
            for taken in self._taken.values()
            if taken.url == item.url and item.quote in taken.quote
        ]
        self._best = list({(item.url, item.quote): item for item in best}.values()) if chosen.answered else []
        return settles(self._part, self._best)

    async def _next(self, document: Document | None, trail: list[str]) -> tuple[Move, list[str]] | None:
        here = moves_on(await controls_of(self._tab), document, self._part, self._tab) if document else []
        for move in here:
            if move.step.startswith("open "):
                self._links.setdefault(move.step, (move, trail))
        options = {
            move.step: (replace(move, promise=move.promise - 0.6), before) for move, before in self._links.values()
        }
        options |= {move.step: (move, trail) for move in sorted(here, key=lambda move: move.promise)}
        ranked = sorted(options.values(), key=lambda option: -option[0].promise)
        ranked = [option for option in ranked if self._key(option[0], document) not in self._done][:12]
        if len(ranked) > 1 and self._job.choose:
            # The model only picks among moves that are already allowed.
            picked = await self._job.choose(self._part.whole, [move.step for move, _ in ranked])
            if picked is not None and 0 <= picked < len(ranked):
                return ranked[picked]
        return ranked[0] if ranked else None
