"""Two sources that make the same statement with different figures, or where one denies it."""

from itertools import combinations

from evidencekit.core.evidence import Evidence
from evidencekit.language.figures import figures_in
from evidencekit.language.negation import is_negated, without_negations
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words

_MOST_SHOWN = 2
_SHARED_OF_SHORTER = 0.75  # of its words, for two sentences to be one statement
_SHARED_OF_BOTH = 0.5


def find_conflicts(question: str, evidence: list[Evidence]) -> list[tuple[Evidence, Evidence]]:
    """Return the first pairs of quotes that disagree about the question."""
    pairs = [(one, other) for one, other in combinations(evidence, 2) if disagree(question, one, other)]
    return pairs[:_MOST_SHOWN]


def disagree(question: str, one: Evidence, other: Evidence) -> bool:
    """Say whether two quotes from different documents contradict each other on what was asked."""
    if one.sha256 == other.sha256 or one.code or other.code:
        return False
    asked = words(question)
    if _are_compared(asked, one, other):
        return False
    return any(
        _same_statement(asked, first, second) and _differ(first, second)
        for first in sentences(one.text)
        for second in sentences(other.text)
    )


def _are_compared(asked: set[str], one: Evidence, other: Evidence) -> bool:
    """Say whether the question names both headings: then different figures are its answer."""
    first = words(" ".join(one.section[-1:]))
    second = words(" ".join(other.section[-1:]))
    return bool(asked & (first - second)) and bool(asked & (second - first))


def _wording(sentence: str) -> set[str]:
    """Return a sentence's words without its dates, numbers and negations."""
    for written in figures_in(sentence).dates.values():
        sentence = sentence.replace(written, " ")
    return {word for word in words(without_negations(sentence)) if not word[0].isdigit()}


def _same_statement(asked: set[str], first: str, second: str) -> bool:
    one, other = _wording(first), _wording(second)
    shared = one & other
    needed = max(2, _SHARED_OF_SHORTER * min(len(one), len(other)), _SHARED_OF_BOTH * len(one | other))
    on_the_question = len(shared & asked) >= min(2, len(asked))
    about_different_things = asked & (words(first) ^ words(second))
    return len(shared) >= needed and on_the_question and not about_different_things


def _differ(first: str, second: str) -> bool:
    if _wording(first) == _wording(second) and is_negated(first) != is_negated(second):
        return True
    one, other = figures_in(first), figures_in(second)
    return bool(one.missing_from(other) and other.missing_from(one))
