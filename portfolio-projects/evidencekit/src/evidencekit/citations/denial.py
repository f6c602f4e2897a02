"""A sentence that repeats its source but for a "not". Paraphrase is left alone: only a near copy is judged."""

from collections.abc import Iterable

from evidencekit.language.negation import NOT, without_negations
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import is_fragment, terms, words
from evidencekit.language.wordlists import pattern

_REWORDED = pattern("negation.reworded")
_ANSWER = pattern("negation.answer")
_HEDGED = pattern("negation.hedged")
_NEAR_COPY = 0.85  # of the claim's words
_REACH = 60  # characters after a "not" in which the denied word is looked for


def reverses(claim: str, quotes: Iterable[str]) -> bool:
    """Say whether the claim is a near copy of some quoted sentences, and the opposite of each."""
    claim = _ANSWER.sub("", claim)
    own = words(without_negations(claim))
    needed = max(2, _NEAR_COPY * len(own))
    originals = []
    for quote in quotes:
        for sentence in sentences(quote):
            if len(own & words(without_negations(sentence))) >= needed:
                originals.append(_ANSWER.sub("", sentence))
    return bool(originals) and all(_overturns(claim, source) or _overturns(source, claim) for source in originals)


def _overturns(denying: str, other: str) -> bool:
    """Say whether `denying` has one plain "not", and `other` asserts the word that follows it."""
    denials = list(NOT.finditer(denying))
    if len(denials) != 1 or _HEDGED.search(denying) or NOT.search(other):
        return False
    if any(word.lower() not in denying.lower() for word in _REWORDED.findall(other)):
        return False
    after = denying[denials[0].end() :][:_REACH]
    following = [term for term in terms(without_negations(after)) if not is_fragment(term)]
    if not following:
        return False
    denied = following[0]
    return denied in words(other) and terms(without_negations(denying)).count(denied) == 1
