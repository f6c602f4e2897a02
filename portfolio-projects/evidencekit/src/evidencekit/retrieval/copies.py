"""One passage in HTML, in PDF and in plain text is one passage."""

from dataclasses import dataclass, replace

from evidencekit.language.negation import is_negated
from evidencekit.language.terms import words
from evidencekit.retrieval.index import Hit

_COPY = 0.85  # of a passage's words, if another holds them too
_FEWEST_WORDS = 8  # shorter passages that are alike, such as two plans' prices, may be about different things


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
    for hit in hits:
        content = Content.of(hit)
        twins = [at for at, (other, said) in enumerate(kept) if _are_twins(hit, content, other, said)]
        if not twins:
            kept.append((hit, content))
        elif _is_plainer(kept[twins[0]][0], hit):
            kept[twins[0]] = (replace(hit, score=kept[twins[0]][0].score), content)
        if len(kept) == most:
            break
    return [hit for hit, _ in kept]


def _are_twins(one: Hit, first: Content, other: Hit, second: Content) -> bool:
    is_long_enough = len(first.words) >= _FEWEST_WORDS
    return is_long_enough and one.entry.key != other.entry.key and first.repeats(second) and second.repeats(first)


def _is_plainer(one: Hit, other: Hit) -> bool:
    """Say whether a copy has lost what the other keeps: its headings, or its paragraphs in a PDF."""
    if other.passage.section and not one.passage.section:
        return True
    return one.passage.page is not None and other.passage.page is None and bool(other.passage.section)
