"""Search terms: English stems, the parts of identifiers, and Chinese words."""

import logging
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import pairwise

import snowballstemmer

from evidencekit.language.scripts import HAN, has_han
from evidencekit.language.wordlists import pattern, word_list

STOP_WORDS = frozenset(word_list("terms.stop_words"))
_MONTH_OF_MAY = pattern("terms.month_of_may")
_TOKEN = re.compile(f"[{HAN}]+|\\d+(?:[.,]\\d+)+|[^\\W{HAN}]+")
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LONGEST_WORD = 60
_FRAGMENT = "_"  # put before a single character of a Chinese word
_STEMMER = snowballstemmer.stemmer("english")  # PyStemmer's, in C, where that is installed
_STEMMER_LOCK = threading.Lock()


def terms(text: str) -> list[str]:
    """Return a text's search terms, in order and with repeats."""
    if "may" in text.lower():  # the month is spelled like a stop word, so it gets a term of its own
        text = _MONTH_OF_MAY.sub("Maymonth", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    found: list[str] = []
    for token in _TOKEN.findall(text):
        is_chinese = not token.isascii() and has_han(token)
        found += _chinese(token) if is_chinese else _word(token)
    return found


def chinese_words(text: str, *, guess: bool = True) -> list[str]:
    """Cut Chinese into words. With `guess`, also into words that the dictionary lacks."""
    return list(_segmenter()(text, guess))


def is_chinese_name(word: str) -> bool:
    """Say whether the dictionary has a word as the name of a person, a place or a firm."""
    try:
        from rjieba import tag
    except ImportError:
        from jieba.posseg import lcut as tag  # type: ignore[no-redef]
    return any(kind.startswith(("nr", "ns", "nt", "nz")) for _, kind in tag(word))


@cache
def _segmenter() -> Callable[[str, bool], Iterable[str]]:
    try:
        from rjieba import cut
    except ImportError:  # it has no wheel for Windows on Arm, which gets the slower original
        import jieba

        jieba.setLogLevel(logging.WARNING)
        return lambda text, guess: jieba.cut(text, HMM=guess)
    return lambda text, guess: cut(text, guess)


def _chinese(run: str) -> list[str]:
    whole = [word for word in chinese_words(run, guess=False) if word not in STOP_WORDS]
    # Pairs and single characters catch words that a question and its answer segment, or phrase, differently.
    pairs = [first + second for word in whole if len(word) > 2 for first, second in pairwise(word)]
    singles = [_FRAGMENT + character for character in "".join(whole) if character not in STOP_WORDS]
    return whole + pairs + singles


@lru_cache(maxsize=200_000)
def _word(token: str) -> tuple[str, ...]:
    if token[0].isdigit() and ("." in token or "," in token):
        number = token.replace(",", "")
        series = ".".join(number.split(".")[:2])  # so that 3.11 finds 3.11.2
        return tuple(dict.fromkeys((number, series)))
    forms = [token.lower().strip("_")]
    parts = _IDENTIFIER_PART.findall(token) if token.isascii() else []
    if len(parts) > 1:
        forms += [part.lower() for part in parts]
    wanted = [form for form in forms if 0 < len(form) < _LONGEST_WORD and form not in STOP_WORDS]
    with _STEMMER_LOCK:
        return tuple(_STEMMER.stemWords(wanted))


def is_fragment(term: str) -> bool:
    """Say whether a term is one character of a Chinese word: a weak signal, and no word of its own."""
    return term.startswith(_FRAGMENT)


def words(text: str) -> set[str]:
    """Return the terms that are whole words."""
    return {term for term in terms(text) if not is_fragment(term)}


def listed_words(name: str) -> set[str]:
    """Return an entry of the word lists as terms."""
    return words(" ".join(word_list(name)))
