"""A question that is read piece by piece. What has been understood is blanked out, so what is left over shows."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from evidencekit.language.scripts import HAN, has_han
from evidencekit.language.terms import chinese_words, terms
from evidencekit.language.wordlists import pattern, table, word_list

BLANK = "\0"
OPERATIONS = ("sum", "average", "median", "max", "min")
_TOKEN = re.compile(
    rf"[{HAN}]|\d+(?:[.,]\d+)*|[A-Za-z]{{1,3}}\d\d?(?!\d)|[A-Z]?[a-z]+(?![^\W\dA-Z_{HAN}])|[^\W\d_{HAN}]+|[+#%]"
)
_HAN_RUN = re.compile(rf"[{HAN}]+")


class Token(NamedTuple):
    """A word, a number or one Chinese character. Two that mean the same have the same key."""

    key: str
    start: int
    end: int


@cache
def cue(name: str) -> re.Pattern[str]:
    """Return the words of wordlists/tables.toml that ask for something."""
    return pattern(f"tables.{name}")


@cache
def _fillers() -> frozenset[str]:
    return frozenset(word_list("tables.filler"))


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    """Return what a word is compared by."""
    if word[0].isdecimal():
        return word.replace(",", "")
    lowered = word.lower()
    return lowered if has_han(word) or lowered in _fillers() else next(iter(terms(lowered)), lowered)


def tokens_of(text: str) -> list[Token]:
    """Cut a question, a column's name or a cell into tokens."""
    return [Token(key_of(found.group()), *found.span()) for found in _TOKEN.finditer(text)]


def keys_of(text: str) -> tuple[str, ...]:
    """Return the keys of a name's or a cell's tokens."""
    return tuple(map(key_of, _TOKEN.findall(unicodedata.normalize("NFKC", text))))


def is_filler(word: str) -> bool:
    """Say whether a word adds nothing to a calculation."""
    return word.lower() in _fillers()


def is_cue(text: str) -> bool:
    """Say whether some words only name an operation, as "Total" does."""
    return any(cue(name).fullmatch(text) for name in (*OPERATIONS, "count", "percent", "change", "difference"))


def synonyms(word: str) -> list[str]:
    """Return the other words for what this one names."""
    groups: list[str] = table("tables")["same"]["groups"]
    return [other for group in groups if word.lower() in group.split() for other in group.split()]


@dataclass
class Wording:
    """A question, and what of it has not been understood yet."""

    text: str
    rest: str

    @classmethod
    def of(cls, question: str) -> "Wording":
        """Start on a question."""
        text = unicodedata.normalize("NFKC", question)
        for word, meaning in table("tables")["same"]["superlatives"].items():
            text = text.replace(word, meaning)
        return cls(text, text)

    def use(self, start: int, end: int) -> None:
        """Mark a stretch as understood."""
        self.rest = self.rest[:start] + BLANK * (end - start) + self.rest[end:]

    def take(self, words: re.Pattern[str]) -> list[re.Match[str]]:
        """Find words that are not yet understood, and mark them as understood."""
        found = list(words.finditer(self.rest))
        for match in found:
            self.use(*match.span())
        return found

    def tokens(self) -> list[Token]:
        """Return the tokens that are not yet understood."""
        return tokens_of(self.rest)

    def words(self) -> list[Token]:
        """Return the words that are left, as they are written, without those that add nothing."""
        found = [Token(self.rest[start:end], start, end) for key, start, end in self.tokens() if not has_han(key)]
        for run in _HAN_RUN.finditer(self.rest):
            start = run.start()
            for word in chinese_words(run.group(), guess=False):
                found.append(Token(word, start, start + len(word)))
                start += len(word)
        meaningful = [word for word in found if not is_filler(word.key)]
        return sorted((word for word in meaningful if not _is_all_filler(word.key)), key=lambda word: word.start)


def _is_all_filler(word: str) -> bool:
    return has_han(word) and all(map(is_filler, word))
