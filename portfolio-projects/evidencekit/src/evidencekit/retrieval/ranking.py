"""Rank passages for a question: words find the candidates, and local models reorder them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evidencekit.language.scripts import language_of
from evidencekit.models.local import EMBEDDER, JUDGE, MULTILINGUAL, LocalModels
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.lexical import Query, score_by_words

if TYPE_CHECKING:
    from evidencekit.models.encoder import Encoder
    from evidencekit.retrieval.dense import Neighbours

# How many passages each dearer stage sees.
_MATCHED = 500
_EMBEDDED = 150
_JUDGED = 24

_HAYSTACK = 5000  # passages; among more, even a language model needs the thorough ranking
_LARGE = 1000  # passages; in fewer, words alone find Chinese nearly as well as the multilingual model does
_SAMPLED = 8  # passages that show which language the source is in

# Chosen on the questions of `bench answers` and `bench kb`.
_SIMILARITY_WEIGHT = 2.5
_LINKS_SIMILARITY = 0.7
_RELEVANCE_WEIGHT = 0.1
_LOWEST_LOGIT = -11  # about the least that the cross-encoder gives
_TRUSTED_COVERAGE = 0.25


@dataclass
class Ranking:
    """Passages, the best first, and what was learned of the question's terms on the way."""

    hits: list[Hit]
    weights: dict[str, float]  # how much each term of the question matters
    frequency: dict[str, int]  # in how many passages it occurs
    passages: int


def rank(
    indexes: Sequence[PassageIndex],
    question: str,
    context: str = "",
    models: LocalModels | None = None,
    dense: "Neighbours | None" = None,
) -> Ranking:
    """Rank the passages of `indexes`. `context` is what was said around the question; `dense` adds stored vectors."""
    total = sum(index.size() for index in indexes)
    query = Query.of(question, context, indexes, total)
    nearest = dense.hits if dense else []
    # In a small source every passage is a candidate, so that a paraphrase with no shared word is still found.
    take_all = total <= _EMBEDDED and models is not None
    candidates = []
    for index in indexes:
        candidates += index.hits(index.first(total) if take_all else index.match(query.searched_terms(), _MATCHED))
    hits = list({hit.place: hit for hit in candidates + nearest}.values())
    score_by_words(hits, query, closely=_EMBEDDED)
    if hits and (models or dense):
        hits = _Reranker(f"{context} {question}".strip(), models, dense, total).rerank(hits)
    return Ranking(hits, query.weights, query.frequency, total)


@dataclass(frozen=True)
class _Reranker:
    question: str
    models: LocalModels | None
    dense: "Neighbours | None"
    total: int

    @property
    def _thorough(self) -> bool:
        return self.models is None or self.models.thorough or self.total > _HAYSTACK

    def rerank(self, hits: list[Hit]) -> list[Hit]:
        hits = self._pool(hits)
        sample = " ".join(hit.passage.body for hit in hits[:_SAMPLED])
        english = language_of(self.question) == "en" and language_of(sample) == "en"
        if similarities := self._similarities(hits, english):
            _credit_similarity(hits, similarities)
        wants_judge = english and self._thorough
        judge = self.models.get(JUDGE) if self.models and wants_judge else None
        if judge:
            hits = hits[:_JUDGED]
            _credit_relevance(hits, judge.judge(self.question, [hit.passage.in_context for hit in hits]))
        return hits

    def _pool(self, hits: list[Hit]) -> list[Hit]:
        depth = _EMBEDDED if self._thorough else max(_JUDGED, self.total // 100)
        nearest = {hit.place for hit in self.dense.hits} if self.dense else set()
        return hits[:depth] + [hit for hit in hits[depth:] if hit.place in nearest]

    def _embedder(self, english: bool) -> "Encoder | None":
        if self.models is None:
            return None
        if english:
            return self.models.get(EMBEDDER)
        worth_fetching = self.models.on_demand and self._thorough and self.total > _LARGE
        return self.models.get(MULTILINGUAL) if self.models.multilingual or worth_fetching else None

    def _similarities(self, hits: list[Hit], english: bool) -> list[float | None]:
        if self.dense:
            return [self.dense.similarity(hit) for hit in hits]
        embedder = self._embedder(english)
        if embedder is None:
            return []
        vectors = embedder.embed([self.question, *(hit.passage.in_context for hit in hits)])
        cosines: list[float | None] = (vectors[1:] * vectors[0]).sum(1).tolist()
        return cosines


def _credit_similarity(hits: list[Hit], similarities: list[float | None]) -> None:
    # Words count for as much of the question as they explain: across languages, a shared digit is all they have.
    trust = min(1.0, max(hit.coverage for hit in hits) / _TRUSTED_COVERAGE)
    for hit, similarity in zip(hits, similarities, strict=True):
        hit.similarity = similarity
        credit = _SIMILARITY_WEIGHT * (similarity or 0)
        if hit.passage.kind == "links":
            credit *= _LINKS_SIMILARITY
        hit.score = trust * hit.score + credit
    hits.sort(key=lambda hit: -hit.score)


def _credit_relevance(hits: list[Hit], logits: list[float]) -> None:
    for hit, logit in zip(hits, logits, strict=True):
        hit.relevance = logit
        hit.score += _RELEVANCE_WEIGHT * (logit - _LOWEST_LOGIT)
    hits.sort(key=lambda hit: -hit.score)
