"""Rank passages for a question: BM25 finds candidates, and local models reorder them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.local_models import EMBEDDER, JUDGE, MULTILINGUAL, LocalModels
from evidencekit.retrieval.terms import is_fragment, terms
from evidencekit.text import language_of, sentences

if TYPE_CHECKING:
    from evidencekit.retrieval.dense import Neighbours

_MATCHED, _EMBEDDED, _JUDGED = 500, 150, 24  # how many passages each dearer stage sees
_HAYSTACK = 5000  # passages; among more, even a language model needs the thorough ranking
_NEIGHBOURS, _CLOSENESS = 1.0, 0.5
_POSTINGS = 30_000  # the most index entries that one search walks; commoner terms only score its candidates
_FIELD_WEIGHTS = (1.0, 1.5, 0.6)
_TYPICAL_TERMS = 35
_LARGE = 1000  # passages; in fewer, words alone find Chinese nearly as well as the multilingual model does


@dataclass
class Ranking:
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
    """`context` is what was said around the question; its words count for less. `dense` adds stored vectors."""
    extra = dense.hits if dense else []
    emphasis = _emphasis(question, context)
    total = sum(index.size() for index in indexes)
    frequency = {term: sum(index.frequency(term) for index in indexes) for term in emphasis}
    weights = {
        term: emphasis[term] * math.log(1 + (total + 10 - count + 0.5) / (count + 0.5)) if count else 0.0
        for term, count in frequency.items()
    }
    wanted: list[str] = []
    walked = 0
    for term in sorted((term for term in weights if weights[term]), key=lambda term: frequency[term]):
        walked += frequency[term]
        if walked <= _POSTINGS or not wanted:
            wanted.append(term)
    # In a small source every passage is a candidate, so that a paraphrase with no shared word is still found.
    small = total <= _EMBEDDED and models is not None
    found = [index.hits(index.first(total) if small else index.match(wanted, _MATCHED)) for index in indexes]
    hits = list({(id(hit.index), hit.id): hit for group in (*found, extra) for hit in group}.values())
    rarest = math.log(1 + (total + 10) / 1.5)
    whole = sum(weights[term] or rarest * emphasis[term] for term in weights) or 1.0
    for hit in hits:
        hit.lexical, matched = _bm25(hit, weights)
        hit.coverage = matched / whole
    best = max((hit.lexical for hit in hits), default=0.0) or 1.0
    for hit in hits:
        hit.score = hit.lexical / best
    _credit_neighbours(hits, weights)
    hits.sort(key=lambda hit: (-hit.score, hit.entry.url, hit.id))
    _credit_closeness(hits[:_EMBEDDED], weights)
    hits.sort(key=lambda hit: -hit.score)
    if hits and (models or dense):
        thorough = models is None or models.thorough or total > _HAYSTACK
        depth = _EMBEDDED if thorough else max(_JUDGED, total // 100)
        chosen = {(id(hit.index), hit.id) for hit in extra}
        pool = [hit for at, hit in enumerate(hits) if at < depth or (id(hit.index), hit.id) in chosen]
        hits = _rerank(pool, f"{context} {question}".strip(), models, dense, thorough, total)
    return Ranking(hits, weights, frequency, total)


def _emphasis(question: str, context: str) -> dict[str, float]:
    latin = 1.5 if language_of(question) == "zh" else 1.0  # in Chinese, a Latin word is nearly always a name
    said = {**dict.fromkeys(terms(context), 0.6), **dict.fromkeys(terms(question), 1.0)}
    return {
        term: share * (0.25 if is_fragment(term) else latin if term.isascii() else 1) for term, share in said.items()
    }


def _credit_neighbours(hits: list[Hit], weights: dict[str, float]) -> None:
    """A paragraph that was cut in two is still one paragraph: words in the adjoining passages count a little."""
    held = {(id(hit.index), hit.id): hit for hit in hits}
    reachable = sum(weights.values()) or 1.0
    for hit in hits:
        near = (held.get((id(hit.index), hit.id + step)) for step in (-1, 0, 1))
        joined = [
            other
            for other in near
            if other is hit
            or (
                other
                and hit.passage.kind == other.passage.kind == "text"
                and (other.entry.key, other.passage.section) == (hit.entry.key, hit.passage.section)
            )
        ]
        around = {term for other in joined if other for field in other.fields for term in field}
        hit.score += _NEIGHBOURS * sum(weight for term, weight in weights.items() if term in around) / reachable


def _credit_closeness(hits: list[Hit], weights: dict[str, float]) -> None:
    """The question's words count again where they stand in one sentence."""
    reachable = sum(weights.values()) or 1.0
    for hit in hits:
        together = (set(terms(sentence)).union(hit.fields[1]) for sentence in sentences(hit.passage.body))
        best = max((sum(weight for term, weight in weights.items() if term in held) for held in together), default=0.0)
        hit.score += _CLOSENESS * best / reachable * (hit.passage.kind != "links")


def _bm25(hit: Hit, weights: dict[str, float]) -> tuple[float, float]:
    body, near, far = (Counter(field) for field in hit.fields)
    length = 0.5 + 0.5 * len(hit.fields[0]) / _TYPICAL_TERMS
    score = matched = 0.0
    for term, weight in weights.items():
        count = body[term] / length + _FIELD_WEIGHTS[1] * min(near[term], 1) + _FIELD_WEIGHTS[2] * far[term]
        if count:
            score += weight * count * 1.9 / (count + 0.9)
            matched += weight
    return score * (0.4 if hit.passage.kind == "links" else 1.0), matched


def _rerank(
    hits: list[Hit], question: str, models: LocalModels | None, dense: "Neighbours | None", thorough: bool, total: int
) -> list[Hit]:
    english = language_of(question) == "en" and language_of(" ".join(hit.passage.body for hit in hits[:8])) == "en"
    any_language = models and (models.multilingual or (models.on_demand and thorough and total > _LARGE))
    spec = EMBEDDER if english else MULTILINGUAL if any_language else None
    similarities: list[float | None] = []
    if dense:
        similarities = [dense.similarity(hit) for hit in hits]
    elif models and spec and (embedder := models.get(spec)):
        vectors = embedder.embed([question, *(hit.passage.in_context for hit in hits)])
        similarities = (vectors[1:] * vectors[0]).sum(1).tolist()
    # Word overlap counts for as much of the question as it explains: across languages, a stray shared digit is all it has.
    trust = min(1.0, 4 * max(hit.coverage for hit in hits)) if similarities else 1.0
    for hit, similarity in zip(hits, similarities, strict=False):
        hit.similarity = similarity
        hit.score = trust * hit.score + 2.5 * (similarity or 0) * (0.7 if hit.passage.kind == "links" else 1.0)
    hits.sort(key=lambda hit: -hit.score)
    if english and models and thorough and (judge := models.get(JUDGE)):
        hits = hits[:_JUDGED]
        for hit, logit in zip(hits, judge.judge(question, [hit.passage.in_context for hit in hits]), strict=True):
            hit.relevance = logit
            hit.score += 0.1 * (logit + 11)
        hits.sort(key=lambda hit: -hit.score)
    return hits
