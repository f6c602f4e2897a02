"""Two sources that disagree: each is a claim that the verifier finds the other to contradict."""

from dataclasses import replace
from itertools import combinations, islice

from evidencekit.citations.verdicts import Case
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.evidence import Evidence
from evidencekit.language.figures import figures_in
from evidencekit.language.names import names_in, versions_in
from evidencekit.language.negation import without_negations
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words
from evidencekit.models.local.models import LocalModels

_MOST_SHOWN = 2
_SHARED_OF_SHORTER = 0.75  # of its words, for two sentences to be one statement
_SHARED_OF_BOTH = 0.5


def find_conflicts(
    question: str, evidence: list[Evidence], models: LocalModels | None = None
) -> list[tuple[Evidence, Evidence]]:
    """Return the first pairs of quotes that disagree about the question."""
    pairs = ((one, other) for one, other in combinations(evidence, 2) if disagree(question, one, other, models))
    return list(islice(pairs, _MOST_SHOWN))


def disagree(question: str, one: Evidence, other: Evidence, models: LocalModels | None = None) -> bool:
    """Say whether two quotes from different documents contradict each other on what was asked."""
    if one.sha256 == other.sha256 or one.code or other.code:
        return False
    asked = words(question)
    if _are_compared(asked, one, other) or _are_editions(one, other):
        return False
    pairs = [(first, second) for first in sentences(one.text) for second in sentences(other.text)]
    rivals = [(first, second) for first, second in pairs if _same_statement(asked, first, second)]
    if models and _answer_alike(asked, one, other):
        rivals.append((one.answer, other.answer))
    verifier = LocalVerifier(models)
    return any(
        _refutes(verifier, one, first, second) and _refutes(verifier, other, second, first) for first, second in rivals
    )


def _refutes(verifier: LocalVerifier, source: Evidence, sentence: str, claim: str) -> bool:
    only_that_sentence = replace(source, title="", section=[], quote=sentence, reading="")
    return verifier.judge(Case(claim, [only_that_sentence])).verdict == "contradicted"


def _answer_alike(asked: set[str], one: Evidence, other: Evidence) -> bool:
    """Say whether both were found to answer, in whatever words. Two entries of a reference are about two things."""
    if not one.answer or not other.answer or "definition" in [*one.flags, *other.flags]:
        return False
    named = words(" ".join(names_in(f"{one.answer} {other.answer}")))
    return not asked & named & (words(one.answer) ^ words(other.answer))


def _are_editions(one: Evidence, other: Evidence) -> bool:
    """Say whether they are the same page for two versions of a product: then each is right about its own."""
    first, second = versions_in(one.title), versions_in(other.title)
    return bool(first - second) and bool(second - first)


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
