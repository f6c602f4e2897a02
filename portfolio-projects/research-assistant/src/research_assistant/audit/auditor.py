"""Judge each claim of a report against what it cites."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from evidencekit.answering.quoting import evidence_of
from evidencekit.answering.units import Unit
from evidencekit.citations.check import UNCITED, overlap
from evidencekit.citations.verdicts import Case, Judgement, Verifier
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import PassageIndex
from evidencekit.retrieval.ranking import rank
from research_assistant.audit.sentences import Sentence
from research_assistant.domain.audit import AuditedClaim

_PASSAGES = 5  # that a claim is judged against
_AT_ONCE = 16  # claims, between two reports of progress
_RESTATES = 0.6  # of an uncited sentence's words, for a neighbour's source to be held against it


class Shelf(Protocol):
    """Where an audit's sources are read from."""

    given: list[PassageIndex]  # what the user named, to stand in for all that is not cited or not at hand

    async def open(self, target: str) -> list[PassageIndex] | Failure:
        """Return what a citation leads to. Each is read once."""


@dataclass(frozen=True)
class _Prepared:
    sentence: Sentence
    case: Case
    failures: dict[str, Failure]


@dataclass
class Auditor:
    """Audits sentences."""

    shelf: Shelf
    verifier: Verifier
    models: LocalModels | None = None  # to find the passages

    async def audit(self, claims: list[Sentence], progress: Callable[[int, int], None]) -> list[AuditedClaim]:
        """Return each claim with its verdict."""
        audited: list[AuditedClaim] = []
        for start in range(0, len(claims), _AT_ONCE):
            batch = await asyncio.gather(*map(self._prepare, claims[start : start + _AT_ONCE]))
            judgements = await self.verifier.verify([prepared.case for prepared in batch])
            audited += map(self._conclude, batch, judgements)
            progress(len(audited), len(claims))
        return audited

    async def _prepare(self, sentence: Sentence) -> _Prepared:
        targets = sentence.cited or ([] if self.shelf.given else sentence.nearby)
        indexes = [] if targets else list(self.shelf.given)
        failures = {}
        for target, opened in zip(targets, await asyncio.gather(*map(self.shelf.open, targets)), strict=True):
            if isinstance(opened, Failure):
                failures[target] = opened
            else:
                indexes += [index for index in opened if index not in indexes]
        sources = await asyncio.to_thread(self._passages, indexes, sentence.text)
        return _Prepared(sentence, Case(sentence.text, sources), failures)

    def _passages(self, indexes: list[PassageIndex], claim: str) -> list[Evidence]:
        hits = rank(indexes, claim, models=self.models).hits[:_PASSAGES]
        if not hits:  # no word in common: the verifier must still see something, to say that it is unrelated
            hits = [hit for index in indexes[:1] for hit in index.hits(index.first(1))]
        return [evidence_of(hit, Unit(hit.passage.text, ""), snapshot="") for hit in hits]

    def _conclude(self, prepared: _Prepared, judgement: Judgement) -> AuditedClaim:
        sentence = prepared.sentence
        is_decided = judgement.verdict in ("supported", "contradicted")
        unchecked = AuditedClaim(text=sentence.text, verdict="unchecked", cited=sentence.cited)
        if not sentence.cited and not self.shelf.given:
            is_restated = judgement.verdict == "supported" or overlap(sentence.text, judgement.quote) >= _RESTATES
            if not (is_decided and is_restated):
                return unchecked.model_copy(update={"reason": UNCITED})
        elif prepared.failures and not is_decided:  # the source that could not be read may be the one that says it
            target, failure = next(iter(prepared.failures.items()))
            return unchecked.model_copy(update={"url": target, "reason": f"unread: {failure}"})
        return AuditedClaim(
            text=sentence.text,
            verdict=judgement.verdict,
            quote=judgement.quote,
            url=judgement.source.url if judgement.source else "",
            reason=judgement.reason,
            cited=sentence.cited,
        )
