"""Proper names, identifiers and versions, by how they are spelled."""

import re

from evidencekit.language.scripts import language_of
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import terms

_QUOTED = re.compile(r"""(?<!\w)'[^']*'(?!\w)|"[^"]*\"""")
_VERSION = re.compile(r"(?<![\d.])(\d+)\.(\d+)")
_WORD_OR_VERSION = re.compile(r"(?<![\w.@-])(?:\d+(?:\.\d+)+|[A-Za-z_]\w*)", re.A)


def names_in(text: str, *, opening: bool = False) -> list[str]:
    """Return the words that a paraphrase cannot replace. With `opening`, a sentence's first capital counts too."""
    every_capital_counts = opening or language_of(text) == "zh"
    names = []
    for sentence in sentences(_QUOTED.sub(" ", text)):
        for match in _WORD_OR_VERSION.finditer(sentence):
            if _is_name(match.group(), every_capital_counts or match.start() > 0):
                names.append(match.group())
    return [name for name in dict.fromkeys(names) if terms(name)]


def _is_name(word: str, capital_counts: bool) -> bool:
    if len(word) < 2:
        return False
    if "_" in word or any(character.isdigit() or character.isupper() for character in word[1:]):
        return True
    return word[0].isupper() and capital_counts


def versions_in(text: str) -> set[tuple[str, str]]:
    """Return the major and minor number of each version, such as ("3", "10")."""
    return set(_VERSION.findall(text))
