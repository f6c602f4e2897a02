"""From ranked passages to quotes: the sentences and rows that answer, within a budget of characters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from evidencekit.answering.answerable import is_answered, unmentioned
from evidencekit.answering.questions import SubQuestion, expected_kind, supplies
from evidencekit.documents.pictures import MODEL_READ
from evidencekit.evidence import Evidence
from evidencekit.injection import scan_injection
from evidencekit.markup import unmark
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.local_models import LocalModels
from evidencekit.retrieval.ranking import Ranking, rank
from evidencekit.retrieval.terms import terms, words
from evidencekit.text import clip, estimate_tokens, sentence_spans, squeeze

_WHOLE = 2  # the best passages are quoted whole; the rest are cut to their best sentences
_EXCERPT_TOKENS = 75
_DENIALS = words("not no never cannot 不 没有 无法 禁止")
_FLOOR = 0.6  # of the best score: a weaker passage is noise, however much room is left


@dataclass
class Selection:
    evidence: list[Evidence]
    answered: bool
    missing: list[str] = field(default_factory=list)  # names in the question that no source mentions


def select(
    indexes: Sequence[PassageIndex], part: SubQuestion, characters: int, models: LocalModels | None = None
) -> Selection:
    return choose(rank(indexes, part.text, part.context, models), part, characters)


def choose(ranking: Ranking, part: SubQuestion, characters: int) -> Selection:
    kind = expected_kind(part.text)
    for hit in ranking.hits:
        hit.score *= 1.0 if supplies(kind, hit.passage.body, part.whole) else 0.85
    asked = words(part.whole)
    useful = (hit for hit in ranking.hits if hit.score > 0 and not _is_signpost(hit, asked))
    hits = sorted(useful, key=lambda hit: -hit.score)
    chosen: list[Evidence] = []
    seen: list[set[str]] = []
    for hit in hits[:40]:
        if hit.score < _FLOOR * hits[0].score or characters < 60:
            break
        own = words(hit.passage.body) | set(hit.fields[1] if hit.passage.term else ())
        if any(_repeats(own, other) and _subject(hit) <= other for other in seen):
            continue
        item = _evidence(hit, ranking.weights, whole=len(chosen) < _WHOLE)
        if item and (not chosen or cost(item) <= characters):
            chosen.append(item)
            seen.append(own)
            characters -= cost(item)
    answered = bool(chosen) and is_answered(ranking, hits, part)
    answered = answered and any(supplies(kind, f"{label(item)} {item.text}", part.whole) for item in chosen)
    return Selection(chosen, answered, unmentioned(ranking, part.whole))


def label(item: Evidence) -> str:
    """The heading or defined term that a quote stands under."""
    return clip(item.section[-1], 160) if item.section else ""


def cost(item: Evidence) -> int:
    return len(squeeze(item.text)) + len(label(item)) + 18


def _is_signpost(hit: Hit, asked: set[str]) -> bool:
    """A link whose label only repeats the question says where an answer might be."""
    return hit.passage.kind == "links" and words(hit.passage.body) <= asked


def _subject(hit: Hit) -> set[str]:
    """Sibling definitions and rows can differ in nothing but the name that they are about."""
    passage = hit.passage
    if passage.kind == "row":
        return words(passage.text.partition("\t")[0])
    return words(passage.section[-1]) if passage.term else set()


def _repeats(one: set[str], other: set[str]) -> bool:
    """The same words in another copy of a document. A different figure, or a "not", makes it a different statement."""
    figures = any(term[0].isdigit() for term in one - other) and any(term[0].isdigit() for term in other - one)
    return not figures and not (one ^ other) & _DENIALS and len(one & other) >= 0.85 * len(one)


def best_excerpt(text: str, weights: dict[str, float], tokens: int, *, lines: bool = False) -> str:
    """The run of sentences, within `tokens`, that holds most of the question's weight. Earlier wins a tie."""
    spans = [match.span() for match in re.finditer(r"\S[^\n]*", text)] if lines else sentence_spans(text)
    held = [set(terms(text[start:end])) for start, end in spans]
    best, excerpt = -1.0, text
    for first, (start, _) in enumerate(spans):
        last = first
        while last + 1 < len(spans) and estimate_tokens(text[start : spans[last + 1][1]]) <= tokens:
            last += 1
        score = sum(weights.get(term, 0) for term in sorted(set().union(*held[first : last + 1])))
        if score > best + 1e-9:
            best, excerpt = score, text[start : spans[last][1]]
    return excerpt


def _evidence(hit: Hit, weights: dict[str, float], *, whole: bool) -> Evidence | None:
    passage, entry = hit.passage, hit.entry
    snapshot = hit.index.snapshot(entry)
    if snapshot is None:
        return None
    quote, code = passage.text, passage.kind == "code"
    if not whole and passage.kind != "row":
        quote = best_excerpt(quote, weights, _EXCERPT_TOKENS, lines=code)
    reading = passage.reading or (unmark(quote) if entry.marked_up and not code else "")
    return Evidence(
        *(entry.url, entry.title, quote, entry.accessed_at, entry.sha256, entry.via),
        section=passage.section,
        reading="" if reading == quote else reading,
        code=code,
        page=passage.page,
        box=list(passage.box) if passage.box else None,
        location=passage.location,
        flags=["model_read"] * (passage.location == MODEL_READ) + ["injection"] * bool(scan_injection(quote)),
        score=round(hit.score, 4),
        snapshot=snapshot,
    )
