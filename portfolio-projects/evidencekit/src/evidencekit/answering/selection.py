"""From ranked passages to quotes: the sentences and rows that answer, within a budget of characters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from evidencekit.answering.answerable import is_answered, unmentioned
from evidencekit.answering.questions import SubQuestion, expected_kind, supplies
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import clip, squeeze
from evidencekit.documents.model import MODEL_READ
from evidencekit.language.injection import scan_injection
from evidencekit.language.markup import unmark
from evidencekit.language.negation import is_negated
from evidencekit.language.scripts import estimate_tokens
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import terms, words
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.ranking import Ranking, rank

_CANDIDATES = 40
_QUOTED_WHOLE = 2  # the best passages; the rest are cut to their best sentences
_EXCERPT_TOKENS = 75
_FLOOR = 0.6  # of the best score: a weaker passage is noise, however much room is left
_WRONG_KIND = 0.85  # of its score, for a passage without the number or version that is asked for
_SHORTEST_QUOTE = 60  # characters
_LONGEST_LABEL = 160
_BULLET_CHARACTERS = 18  # what a report puts around one quote
_COPY = 0.85  # of a passage's words, if another holds them too
_LINE = re.compile(r"\S[^\n]*")


@dataclass
class Selection:
    """The quotes chosen for one part of a question, and whether they answer it."""

    evidence: list[Evidence]
    answered: bool
    missing: list[str] = field(default_factory=list)  # names in the question that no source mentions


@dataclass(frozen=True)
class _Content:
    """What a passage says, for telling a copy from a different statement."""

    words: set[str]
    subject: set[str]  # sibling definitions and rows can differ in nothing but this
    negated: bool

    @classmethod
    def of(cls, hit: Hit) -> "_Content":
        passage = hit.passage
        own = words(passage.body)
        subject: set[str] = set()
        if passage.term:
            own.update(hit.heading_terms)
            subject = words(passage.section[-1])
        if passage.kind == "row":
            subject = words(passage.text.partition("\t")[0])
        return cls(own, subject, is_negated(passage.body))

    def repeats(self, other: "_Content") -> bool:
        figures_differ = _has_figure(self.words - other.words) and _has_figure(other.words - self.words)
        if figures_differ or self.negated != other.negated or not self.subject <= other.words:
            return False
        return len(self.words & other.words) >= _COPY * len(self.words)


def _has_figure(some_terms: set[str]) -> bool:
    return any(term[0].isdigit() for term in some_terms)


def select(
    indexes: Sequence[PassageIndex], part: SubQuestion, characters: int, models: LocalModels | None = None
) -> Selection:
    """Rank the passages of `indexes`, and choose quotes from the best."""
    return choose(rank(indexes, part.text, part.context, models), part, characters)


def choose(ranking: Ranking, part: SubQuestion, characters: int) -> Selection:
    """Choose quotes from passages that are already ranked."""
    kind = expected_kind(part.text)
    for hit in ranking.hits:
        if not supplies(kind, hit.passage.body, part.whole):
            hit.score *= _WRONG_KIND
    asked = words(part.whole)
    hits = [hit for hit in ranking.hits if hit.score > 0 and not _is_signpost(hit, asked)]
    hits.sort(key=lambda hit: -hit.score)
    chosen = _quotes(hits, ranking.weights, characters)
    has_the_value = any(supplies(kind, f"{label(item)} {item.text}", part.whole) for item in chosen)
    answered = has_the_value and is_answered(ranking, hits, part)
    return Selection(chosen, answered, unmentioned(ranking, part.whole))


def _quotes(hits: list[Hit], weights: dict[str, float], room: int) -> list[Evidence]:
    chosen: list[Evidence] = []
    seen: list[_Content] = []
    for hit in hits[:_CANDIDATES]:
        if hit.score < _FLOOR * hits[0].score or room < _SHORTEST_QUOTE:
            break
        content = _Content.of(hit)
        if any(content.repeats(other) for other in seen):
            continue
        item = _evidence(hit, weights, whole=len(chosen) < _QUOTED_WHOLE)
        if item and (not chosen or cost(item) <= room):
            chosen.append(item)
            seen.append(content)
            room -= cost(item)
    return chosen


def label(item: Evidence) -> str:
    """Return the heading or defined term that a quote stands under."""
    return clip(item.section[-1], _LONGEST_LABEL) if item.section else ""


def cost(item: Evidence) -> int:
    """Return how many characters of a report a quote takes."""
    return len(squeeze(item.text)) + len(label(item)) + _BULLET_CHARACTERS


def _is_signpost(hit: Hit, asked: set[str]) -> bool:
    """A link whose label only repeats the question says where an answer might be."""
    return hit.passage.kind == "links" and words(hit.passage.body) <= asked


def weight_of(held: Iterable[str], weights: dict[str, float]) -> float:
    """Add up the weights of some terms, each once, and in a fixed order so that equal sums are equal."""
    return sum(weights.get(term, 0) for term in sorted(set(held)))


def best_excerpt(text: str, weights: dict[str, float], tokens: int, *, lines: bool = False) -> str:
    """Return the run of sentences, within `tokens`, that holds most of the question's weight. Earlier wins a tie."""
    spans = [line.span() for line in _LINE.finditer(text)] if lines else sentence_spans(text)
    held = [terms(text[start:end]) for start, end in spans]
    best_weight, best = -1.0, text
    for first, (start, end) in enumerate(spans):
        run_terms = list(held[first])
        for following in range(first + 1, len(spans)):
            if estimate_tokens(text[start : spans[following][1]]) > tokens:
                break
            end = spans[following][1]
            run_terms += held[following]
        weight = weight_of(run_terms, weights)
        if weight > best_weight + 1e-9:
            best_weight, best = weight, text[start:end]
    return best


def _evidence(hit: Hit, weights: dict[str, float], *, whole: bool) -> Evidence | None:
    passage, entry = hit.passage, hit.entry
    snapshot = hit.index.snapshot(entry)
    if snapshot is None:
        return None
    is_code = passage.kind == "code"
    quote = passage.text
    if not whole and passage.kind != "row":
        quote = best_excerpt(quote, weights, _EXCERPT_TOKENS, lines=is_code)
    reading = passage.reading
    if not reading and entry.marked_up and not is_code:
        reading = unmark(quote)
    flags = []
    if passage.location == MODEL_READ:
        flags.append("model_read")
    if scan_injection(quote):
        flags.append("injection")
    return Evidence(
        entry.url,
        entry.title,
        quote,
        entry.accessed_at,
        entry.sha256,
        entry.via,
        section=passage.section,
        reading="" if reading == quote else reading,
        code=is_code,
        page=passage.page,
        box=list(passage.box) if passage.box else None,
        location=passage.location,
        flags=flags,
        score=round(hit.score, 4),
        snapshot=snapshot,
    )
