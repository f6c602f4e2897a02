"""One passage in HTML, in PDF and in plain text is one passage."""

from dataclasses import dataclass, replace

from evidencekit.language.figures import figures_in
from evidencekit.language.negation import is_negated
from evidencekit.language.terms import words
from evidencekit.retrieval.index import Hit

_COPY = 0.85  # of a passage's words, if another holds them too
_FEWEST_WORDS = 8  # shorter passages that are alike, such as two plans' prices, may be about different things
_RUN = 10  # letters and digits in a row: two passages seldom share so many by chance
_COVERED = 0.6  # of a passage's runs, if another format's passages hold them too


@dataclass(frozen=True)
class Content:
    """What a passage says, for telling a copy from a different statement."""

    words: set[str]
    subject: set[str]  # sibling definitions and rows can differ in nothing but this
    negated: bool

    @classmethod
    def of(cls, hit: Hit) -> "Content":
        """Describe a passage."""
        passage = hit.passage
        own = words(passage.body)
        subject: set[str] = set()
        if passage.term:
            own.update(hit.heading_terms)
            subject = words(passage.section[-1])
        if passage.kind == "row":
            subject = words(passage.text.partition("\t")[0])
        return cls(own, subject, is_negated(passage.body))

    def repeats(self, other: "Content") -> bool:
        """Say whether this says nothing that the other does not."""
        figures_differ = _has_figure(self.words - other.words) and _has_figure(other.words - self.words)
        if figures_differ or self.negated != other.negated or not self.subject <= other.words:
            return False
        return len(self.words & other.words) >= _COPY * len(self.words)


def _has_figure(some_terms: set[str]) -> bool:
    return any(term[0].isdigit() for term in some_terms)


def without_copies(hits: list[Hit], most: int) -> list[Hit]:
    """Return the first passages that are no copy of one in another document. A copy with headings wins."""
    kept: list[tuple[Hit, Content]] = []
    for hit in _in_best_format(hits):
        content = Content.of(hit)
        twins = [at for at, (other, said) in enumerate(kept) if _are_twins(hit, content, other, said)]
        if not twins:
            kept.append((hit, content))
        elif _is_plainer(kept[twins[0]][0], hit):
            kept[twins[0]] = (replace(hit, score=kept[twins[0]][0].score), content)
        if len(kept) == most:
            break
    return [hit for hit, _ in kept]


def _in_best_format(hits: list[Hit]) -> list[Hit]:
    """Each format is cut at other places, so a copy may overlap two originals. The nearer one takes its score."""
    runs = {hit.place: _runs_in(hit.passage.body) for hit in hits}
    scores = {hit.place: hit.score for hit in hits}
    for hit in hits:
        own = runs[hit.place]
        richer = [other for other in hits if other.entry.key != hit.entry.key and _is_plainer(hit, other)]
        overlapping = [other for other in richer if other.place in scores and own & runs[other.place]]
        overlapping.sort(key=lambda other: -len(own & runs[other.place]))
        originals = [other for other in overlapping if other.entry.key == overlapping[0].entry.key][:2]
        held = {run for other in originals for run in runs[other.place]}
        if originals and len(own & held) >= _COVERED * len(own) and not _differs(hit, originals):
            nearest = originals[0].place
            scores[nearest] = max(scores[nearest], scores.pop(hit.place))
    kept = [replace(hit, score=scores[hit.place]) for hit in hits if hit.place in scores]
    return sorted(kept, key=lambda hit: -hit.score)


def _runs_in(text: str) -> set[str]:
    bare = "".join(filter(str.isalnum, text.casefold()))
    return {bare[start : start + _RUN] for start in range(len(bare) - _RUN + 1)}


def _differs(copy: Hit, originals: list[Hit]) -> bool:
    """Another figure, or a "not", makes it another edition, which may be a source that disagrees."""
    text = " ".join(hit.passage.in_context for hit in originals)
    quoted = figures_in(text)
    numbers = [number for number in figures_in(copy.passage.body).numbers if not number.is_version]
    has_own_figure = any(not number.casual and not quoted.holds(number) for number in numbers)
    has_own_date = bool(figures_in(copy.passage.body).dates.keys() - quoted.dates.keys())
    return has_own_figure or has_own_date or is_negated(copy.passage.body) != is_negated(text)


def _are_twins(one: Hit, first: Content, other: Hit, second: Content) -> bool:
    is_long_enough = len(first.words) >= _FEWEST_WORDS
    return is_long_enough and one.entry.key != other.entry.key and first.repeats(second) and second.repeats(first)


def _is_plainer(one: Hit, other: Hit) -> bool:
    """Say whether a copy has lost what the other keeps: its headings, or its paragraphs in a PDF."""
    if other.passage.section and not one.passage.section:
        return True
    return one.passage.page is not None and other.passage.page is None and bool(other.passage.section)
