"""Turn text into the terms that are searched for, in English and in Chinese."""

import re
import unicodedata
from functools import cache

import snowballstemmer

_RUNS = re.compile(r"([\u4e00-\u9fff]+)|([^\W\u4e00-\u9fff]+)")  # Chinese characters; or other letters and digits
_STEMMER = snowballstemmer.stemmer("english")


def bigrams(run: str) -> list[str]:
    """Every two neighbouring characters: 冷藏车 gives 冷藏 and 藏车."""
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)]


@cache
def stem(word: str) -> str:
    """Cut a word to its stem: batteries and battery both become batteri."""
    return str(_STEMMER.stemWord(word))


@cache
def terms(text: str) -> tuple[str, ...]:
    """Questions and documents must both go through this, or their terms will not meet."""
    plain = unicodedata.normalize("NFKC", text).lower()  # NFKC turns the full-width Ｅ４１０ into E410
    found = []
    for chinese, word in _RUNS.findall(plain):
        if chinese:
            found += bigrams(chinese)
        else:
            found.append(stem(word))
    return tuple(found)
