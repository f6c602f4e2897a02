"""Deep browsing: keep making the most promising move until the question is settled or the steps run out."""

import asyncio
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from evidencekit.answering.questions import SubQuestion, expected_kind, supplies
from evidencekit.answering.selection import select
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.documents.model import Document
from evidencekit.language.names import names_in
from evidencekit.language.terms import listed_words, words
from evidencekit.language.wordlists import pattern
from evidencekit.retrieval.index import PassageIndex
from research_assistant.sources.browser.moves import Move, controls_of, make, moves_on
from research_assistant.sources.browser.tab import Tab

_PER_PAGE = 3  # quotes
_CHARACTERS = 2400
_FRUITLESS = 3  # moves in a row that change nothing
_OFFERED = 12  # moves that a model may choose from
_LEFT_BEHIND = 0.6  # of promise, lost by a link on a page that is no longer open
_SETTLING = 0.7  # of the question's words, in one quote
_WHOLE_LIST = pattern("browsing.whole_list")
_FILLER = listed_words("browsing.filler")
_NO_PROGRESS = Failure("no_progress", "the page did not change")
_STEP_LIMIT = Failure("step_limit", "BROWSER_MAX_STEPS was reached")


def settles(part: SubQuestion, evidence: list[Evidence]) -> bool:
    """Say whether one quote names the subject, has the kind of value wanted, and holds most of the question's words."""
    if _WHOLE_LIST.search(part.text):
        return False
    asked = words(part.text) - _FILLER or words(part.whole)
    named = words(" ".join(names_in(part.text)))
    kind = expected_kind(part.text)
    for item in evidence[:_PER_PAGE]:
        held = words(item.grounds)
        on_the_subject = named <= held and len(asked & held) >= _SETTLING * len(asked)
        if on_the_subject and supplies(kind, " ".join([*item.section[-1:], item.text]), part.whole):
            return True
    return False


def flags_of(document: Document) -> list[str]:
    """Return the warnings that evidence from this page must carry."""
    return sorted(document.traits & {"injection", "model_read"})


class _Option(NamedTuple):
    move: Move
    trail: list[str]  # the steps that led to where it can be made


class Explorer:
    """One walk from one page, for one sub-question."""

    def __init__(self, tab: Tab, part: SubQuestion, steps: int) -> None:
        self._tab = tab
        self._job = tab.job
        self._part = part
        self._steps = steps
        self._index = PassageIndex()
        self._page: Document | None = None  # None after a move that failed
        self._trail: list[str] = []
        self._seen: set[str] = set()  # pages, by their digest
        self._done: set[tuple[str, str]] = set()
        self._links: dict[str, _Option] = {}  # links stay usable after their page is left
        self._photographed: dict[tuple[str, str], Evidence] = {}
        self._best: list[Evidence] = []
        self._fruitless = 0
        self._met_dead_control = False

    async def explore(self, url: str) -> list[Evidence] | Failure:
        """Return the best quotes, or a failure if the first page cannot be read. Later losses are noted in the job."""
        with closing(self._index):
            return await self._walk(url)

    async def _walk(self, url: str) -> list[Evidence] | Failure:
        move = Move(f"open {url}")
        for step in range(1, self._steps + 1):
            self._done.add(self._key(move))
            outcome = await make(self._tab, move.step)
            if isinstance(outcome, Failure):
                if step == 1 or outcome.reason == "crashed":
                    return self._best or outcome
                self._note_loss(move, url, outcome)
            elif await self._arrive(move, outcome):
                break
            following = await self._choose(url, is_last_step=step == self._steps)
            if following is None:
                break
            move, self._trail = following
        return self._best

    def _key(self, move: Move) -> tuple[str, str]:
        """Identify a move together with the place where it would be pointless to make it again."""
        if self._page is None or move.verb in ("open", "search"):
            return move.step, ""
        if move.verb == "expand":
            return move.step, self._page.sha256
        return move.step, self._page.url

    def _note_loss(self, move: Move, start: str, failure: Failure) -> None:
        self._page = None
        if move.verb == "open":
            self._job.unread.append(Unread.of(move.argument, failure))
        else:
            self._job.stopped.append(Unread.of(start, failure))

    async def _arrive(self, move: Move, page: Document) -> bool:
        """Take in what a move led to, and say whether that settles the question."""
        is_new = page.sha256 not in self._seen
        if is_new and move.repeatable:
            self._done.discard(self._key(move))
        self._page = page
        self._trail = [*self._trail, move.step]
        if not is_new:
            self._fruitless += 1
            self._met_dead_control |= move.verb == "click"
            return False
        self._fruitless = 0
        self._met_dead_control = False
        await self._study(page)
        return settles(self._part, self._best)

    async def _study(self, page: Document) -> None:
        """Rank this page with all before it, and photograph its best quotes while it is still on screen."""
        self._seen.add(page.sha256)
        self._done.add((f"open {page.url}", ""))
        self._job.read.append(page.url)
        await asyncio.to_thread(self._index.put, page.sha256, page)
        chosen = await asyncio.to_thread(select, [self._index], self._part, _CHARACTERS, self._job.models)
        for item in self._worth_a_picture(chosen.evidence):
            key = (item.url, item.quote)
            if item.sha256 == page.sha256 and key not in self._photographed:
                picture = await self._tab.photograph(item.quote)
                self._photographed[key] = replace(item, steps=self._trail, screenshot=picture, flags=flags_of(page))
        self._best = self._with_pictures(chosen.evidence) if chosen.answered else []

    def _worth_a_picture(self, evidence: list[Evidence]) -> list[Evidence]:
        if self._steps == 1:
            return evidence[:1]
        return evidence if _WHOLE_LIST.search(self._part.text) else evidence[:_PER_PAGE]

    def _with_pictures(self, ranked: list[Evidence]) -> list[Evidence]:
        """Return the photographed quotes that hold these, in their order and with their scores."""
        best = {}
        for item in ranked:
            for key, taken in self._photographed.items():
                if taken.url == item.url and item.quote in taken.quote:
                    best[key] = replace(taken, score=item.score)
        return list(best.values())

    async def _choose(self, start: str, is_last_step: bool) -> _Option | None:
        """Return the next move, or note in the job why there is none."""
        stuck = self._fruitless >= _FRUITLESS
        if stuck or is_last_step:
            if self._steps > 1:
                self._job.stopped.append(Unread.of(start, _NO_PROGRESS if stuck else _STEP_LIMIT))
            return None
        options = await self._options()
        if not options:
            if self._met_dead_control:
                self._job.stopped.append(Unread.of(start, _NO_PROGRESS))
            return None
        if len(options) > 1 and self._job.choose:
            # The model only picks among moves that are already allowed.
            picked = await self._job.choose(self._part.whole, [option.move.step for option in options])
            if picked is not None and 0 <= picked < len(options):
                return options[picked]
        return options[0]

    async def _options(self) -> list[_Option]:
        """Return the moves that have not been made, the most promising first."""
        here = moves_on(await controls_of(self._tab), self._page, self._part, self._tab) if self._page else []
        for move in here:
            if move.verb == "open":
                left_behind = replace(move, promise=move.promise - _LEFT_BEHIND)
                self._links.setdefault(move.step, _Option(left_behind, self._trail))
        options = dict(self._links)
        for move in sorted(here, key=lambda move: move.promise):  # of two controls for one step, the better stays
            options[move.step] = _Option(move, self._trail)
        untried = [option for option in options.values() if self._key(option.move) not in self._done]
        return sorted(untried, key=lambda option: -option.move.promise)[:_OFFERED]
