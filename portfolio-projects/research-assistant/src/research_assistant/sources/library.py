"""All of a run's sources behind one question: what do you have on this?"""

import asyncio
from dataclasses import dataclass, field, replace

from evidencekit.answering.originals import Originals
from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import Selection, select
from evidencekit.answering.tables.asking import only_quoted, table_answer
from evidencekit.core.clock import Clock, stamp
from evidencekit.core.evidence import Evidence
from evidencekit.language.scripts import language_of
from evidencekit.models.client import ModelClient
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.findings import Found, Notice
from research_assistant.domain.request import Request
from research_assistant.sources.base import Advisor, Deepener, Haul, Source
from research_assistant.sources.computed import computed_finding, is_from_a_table


@dataclass
class Library:
    """Asks every source, and ranks what they gather together."""

    request: Request
    sources: list[Source]
    clock: Clock
    models: LocalModels | None = None
    breadth: float = 1  # how many times more is selected than a report may quote
    client: ModelClient | None = None  # writes queries on tables
    indexes: list[PassageIndex] = field(default_factory=list, init=False)  # all that has been gathered so far
    _originals: Originals = field(default_factory=Originals, init=False)

    @property
    def can_widen(self) -> bool:
        """Whether looking again could find more."""
        return any(source.can_widen for source in self.sources)

    async def look(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        """Return quotes for a sub-question. Sources that rank for themselves get equal shares of the room."""
        for supplied in self.request.supplied:
            if supplied.question == part.text:
                return Found(supplied.evidence, answered=True, looked=True)
        advisors = [source for source in self.sources if isinstance(source, Advisor)]
        share = characters // (1 + len(advisors))
        asking = [advisor.ask(part, share) for advisor in advisors]
        found, *advice = await asyncio.gather(self._rank(part, share, wider), *asking)
        for advised in advice:
            found = _with_advice(found, advised)
        return found

    async def compute(self, question: str) -> Found | None:
        """Return a result, if a table among all that was gathered plainly answers a question."""
        elsewhere = Selection([], answered=True)  # a researcher has read the prose
        answer = await table_answer(self.indexes, question, elsewhere, self.client)
        return computed_finding(Found(), answer, self.request.language) if answer and answer.evidence else None

    async def deepen(self, part: SubQuestion, found: Found) -> Found:
        """Let each source that can go on from what was found do so."""
        for source in self.sources:
            if isinstance(source, Deepener):
                found = await source.deepen(part, found)
        return found

    async def is_withdrawn(self, item: Evidence) -> bool:
        """Say whether this run has read the place that `item` came from, and its words are no longer there."""
        texts = [await source.current_text(item.url) for source in self.sources]
        known = [text for text in texts if text is not None]
        return bool(known) and not any(item.quote in text for text in known)

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """Return what all the sources have, before ranking."""
        haul = _together([await source.gather(part, wider) for source in self.sources])
        self.indexes = list(dict.fromkeys([*self.indexes, *haul.indexes]))
        return haul

    def confirmed(self, item: Evidence) -> Evidence:
        """Return a quote as it is to be cited: from the original of its copies, and a file's as read just now."""
        item = self._originals.credit(item)
        return replace(item, accessed_at=stamp(self.clock())) if item.via == "file" else item

    async def _rank(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        haul = await self.gather(part, wider)
        chosen = await asyncio.to_thread(select, haul.indexes, part, int(characters * self.breadth), self.models)
        evidence = _once_each([self.confirmed(item) for item in chosen.evidence])
        quoted_pages = [item.url for item in evidence if item.via == "http"]
        found = Found(
            evidence=evidence,
            answered=chosen.answered,
            looked=haul.looked,
            missing=", ".join(chosen.missing),
            unread=haul.unread,
            notices=haul.notices + self._about_ranking(part, chosen),
            nearest=chosen.nearest,
            context=chosen.context,
            leads=list(dict.fromkeys(quoted_pages + haul.leads)),
            snippets=haul.snippets,
        )
        if computed := await table_answer(haul.indexes, part.text, chosen, self.client):
            computed.evidence = [self.confirmed(item) for item in computed.evidence]
            return computed_finding(found, computed, self.request.language)
        cautions = [Notice("table_caution", detail=warning) for warning in only_quoted(part.text, chosen)]
        return replace(found, notices=found.notices + cautions)

    def _about_ranking(self, part: SubQuestion, chosen: Selection) -> list[Notice]:
        notices = [Notice("unanswered", question) for question in chosen.left_open]
        if chosen.answered:
            return notices
        if chosen.unembedded:
            notices.append(Notice("unembedded", detail=f"{chosen.unembedded:,}"))
        languages = {language_of(item.quote) for item in chosen.evidence}
        foreign = bool(languages) and language_of(part.whole) not in languages
        bridged = self.models is not None and self.models.spec_for("embedding", english=False) is not None
        if foreign and not bridged:
            notices.append(Notice("other_language"))
        return notices


def _once_each(evidence: list[Evidence]) -> list[Evidence]:
    """Quotes from several copies of a document have become the same quote."""
    kept: list[Evidence] = []
    for item in evidence:
        if not any(
            (item.url, item.quote) == (other.url, other.quote) and item.answer in other.answer for other in kept
        ):
            kept.append(item)
    return kept


def _together(hauls: list[Haul]) -> Haul:
    whole = Haul(looked=any(haul.looked for haul in hauls))
    for haul in hauls:
        whole.indexes += haul.indexes
        whole.unread += haul.unread
        whole.notices += haul.notices
        whole.leads += haul.leads
        whole.snippets += haul.snippets
    return whole


def _with_advice(own: Found, advice: Found) -> Found:
    if is_from_a_table(own) or is_from_a_table(advice):  # their rows are cited by position, and cannot be mixed
        return own if is_from_a_table(own) else advice
    outdone = advice.answered and not own.answered
    return replace(
        own,
        evidence=advice.evidence if outdone else advice.evidence + own.evidence,
        answered=own.answered or advice.answered,
        missing="" if advice.answered else own.missing,
        looked=own.looked or advice.looked,
        notices=own.notices + advice.notices,
        context=own.context if own.looked else None,
    )
