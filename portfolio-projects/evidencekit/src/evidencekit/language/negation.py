"""The one place that knows how a statement is denied."""

import re

from evidencekit.language.wordlists import pattern, word_list

NOT = pattern("negation.plain")
_SWITCHED_OFF = pattern("negation.switched_off")
_ABSENCE = pattern("negation.absence")
_DENIED_NEXT = re.compile(rf"(?:{_ABSENCE.pattern})\W*(?:\w+ )?$", re.I)
_PREFIXES = word_list("negation.prefixes")


def is_negated(text: str) -> bool:
    """Say whether a text holds a "not", or a word such as "unsupported"."""
    return bool(NOT.search(text) or _SWITCHED_OFF.search(text))


def without_negations(text: str) -> str:
    """Return a text with each plain "not" taken out."""
    return NOT.sub(" ", text)


def denies_what_follows(text: str) -> bool:
    """Say whether a text ends as "no known" or "without" does."""
    return _DENIED_NEXT.search(text) is not None


def are_opposites(one: str, other: str) -> bool:
    """Say whether two words differ only by a prefix such as "un"."""
    return any(one == prefix + other or other == prefix + one for prefix in _PREFIXES)
