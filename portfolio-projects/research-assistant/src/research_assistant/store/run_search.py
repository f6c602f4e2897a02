"""The words by which a run is found among very many."""

import re

from evidencekit.language.scripts import HAN

_PIECE = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]+)")
_LONGEST_WORD = 40  # characters
_MOST_WORDS = 20_000  # of one report


def search_words(text: str) -> list[str]:
    """Return a text's different words. Chinese has no spaces, so each character and the next count as one."""
    words = []
    for chinese, other in _PIECE.findall(text.lower()):
        if other:
            words.append(other[:_LONGEST_WORD])
        words += [chinese[at : at + 2] for at in range(len(chinese))]
    return list(dict.fromkeys(words))[:_MOST_WORDS]
