"""With no model to write, a broad request still gets its shape from the sources: a list, steps or a table."""

import asyncio
from dataclasses import dataclass, replace

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.requests import Sides, asks_for_news, asks_for_steps, sides_of
from evidencekit.answering.shapes.comparison import comparison
from evidencekit.answering.shapes.news import news
from evidencekit.answering.shapes.pieces import Shaped
from evidencekit.answering.shapes.steps import steps
from evidencekit.citations.check import Claim, quotation
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from research_assistant.domain.findings import ABOUT_RANKING, Found, Notice
from research_assistant.sources.computed import is_from_a_table
from research_assistant.sources.library import Library

_LIST_BREADTH = {"standard": 3, "deep": 8}  # times the room for quotes: a list of short entries reads quickly
_FURTHER_QUOTES = 3


@dataclass
class ShapingLibrary(Library):
    """A library that lays its quotes out, where the request has a form and the sources have the makings."""

    async def look(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        """Return quotes for a sub-question, with their layout if they have one."""
        if sides := sides_of(part.text):
            return await self._compared(part, sides, characters, wider)
        found = await super().look(part, characters, wider)
        if is_from_a_table(found):
            return found
        if asks_for_news(part.text):
            return await self._listed(part, found, characters)
        if found.answered and asks_for_steps(part.text):
            room = characters * 2 // 3
            shaped = await asyncio.to_thread(steps, self.indexes, part, found.evidence, room, self.models)
            if shaped:
                return self._with(found, shaped, answers=found.evidence)
        return found

    async def _listed(self, part: SubQuestion, found: Found, characters: int) -> Found:
        room = characters if self.request.words else characters * _LIST_BREADTH[self.request.depth]
        shaped = await asyncio.to_thread(news, self.indexes, part.whole, room, self.request.language)
        return self._with(found, shaped) if shaped else found

    async def _compared(self, part: SubQuestion, sides: Sides, characters: int, wider: bool) -> Found:
        look = super().look
        found = await look(part, characters // 2, wider)
        if is_from_a_table(found):
            return found
        if any(map(str.isdigit, sides.first)) and not sides.aspects:  # two versions: what the later one brought
            listed = await self._listed(part, found, characters)
            if listed.opening:
                return listed
        pairs = ((sides.first, sides.second), (sides.second, sides.first))
        each = [await look(SubQuestion(side, other), characters // 4, wider) for side, other in pairs]
        shaped = await asyncio.to_thread(comparison, self.indexes, sides, self.models, self.request.language)
        answering = [one for one in [found, *each] if one.answered]
        if shaped is None:
            quotes = {(item.url, item.quote): item for one in answering for item in one.evidence}
            return replace(found, evidence=list(quotes.values()), answered=bool(quotes))
        self._add_further(shaped, [item for one in answering for item in one.evidence[:1]])
        return self._with(found, shaped)

    def _with(self, found: Found, shaped: Shaped, answers: list[Evidence] | None = None) -> Found:
        """`answers` are the quotes that the summary is to come from, where the shape has none of its own."""
        opening = shaped.opening
        if answers:
            leads = [item for item in answers if item.answer] or answers[:1]
            self._add_further(shaped, [item for item in answers if item not in leads])
            opening = [quotation(item.answer or item.text, shaped.numbered(item)) for item in leads]
        evidence = [self.confirmed(item) for item in shaped.evidence]
        notices = [notice for notice in found.notices if notice.kind not in ABOUT_RANKING]
        notices += [Notice("unanswered", question) for question in shaped.unanswered]
        if language_of(" ".join(item.text for item in evidence)) != self.request.language:
            notices.append(Notice("untranslated"))
        shown = replace(found, evidence=evidence, opening=opening, sections=shaped.sections, notices=notices)
        return replace(shown, answered=True, missing="", nearest=[])

    def _add_further(self, shaped: Shaped, quotes: list[Evidence]) -> None:
        claims: list[Claim] = []
        for item in quotes:
            is_shown = any(item.url == other.url and other.quote in item.quote for other in shaped.evidence)
            if not is_shown and len(claims) < _FURTHER_QUOTES:
                claims.append(quotation(item.text, shaped.numbered(item)))
        if claims:
            shaped.sections.append(Section(translate("report.further", self.request.language), claims))
