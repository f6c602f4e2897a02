"""Judging by word lists: the floor, where there is no local model or too much for it to read."""

import re
from difflib import SequenceMatcher

from evidencekit.language.negation import are_opposites, denies_what_follows, is_negated
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.values import spaced
from research_assistant.ambient.grade.judge import STATED, Finding, Relation
from research_assistant.ambient.grade.noise import essence
from research_assistant.domain.watch import Change, News

_SIGNS = {kind: pattern(f"grading.{kind}") for kind in STATED}
_INTERESTS: dict[News, re.Pattern[str]] = {
    "security": pattern("grading.asks_security"),
    "breaking": pattern("grading.asks_breaking"),
    "deadline": pattern("grading.asks_deadline"),
    "stock": pattern("grading.asks_stock"),
    "price": pattern("grading.price"),
}
_DEADLINE = pattern("grading.deadline")
_STATUS = pattern("grading.status")
_ERROR = pattern("grading.error")
_NOT_A_WORD = re.compile(r"[\W_]+")

_SHORTEST_MISSPELLING = 6  # letters; in a shorter word, one letter makes another word
_SAME_SENTENCE = 0.7
_MOST_OF_A_CONDITION = 0.6  # of its words


class WordJudge:
    """A `Judge` that is easily fooled, so it doubts all but a security fix."""

    by_words = True

    def news_in(self, statement: str) -> Finding:
        """Look for each kind's words, unless they are denied."""
        plain = _plain(statement)
        for kind, wording in _SIGNS.items():
            if any(not denies_what_follows(plain[: sign.start()]) for sign in wording.finditer(plain)):
                return Finding(kind, doubtful=kind != "security")
        return Finding(doubtful=True)

    def is_deadline(self, change: Change) -> bool:
        """Look for a word such as "until" in the old text or its heading."""
        return _DEADLINE.search(f"{_plain(change.was)} {_plain(change.context)}") is not None

    def relation(self, change: Change) -> Relation:
        """A typo rewords. A new status, an opposite, or a "not" that came or went contradicts."""
        if is_typo(change):
            return "rewords"
        return "contradicts" if _STATUS.match(change.now) or _reverses(change) else "adds"

    def interests(self, topic: str) -> set[News]:
        """Look for each kind's words."""
        return {kind for kind, wording in _INTERESTS.items() if wording.search(topic)}

    def nearness(self, topic: str, text: str) -> float:
        """Count the words that they share."""
        return len(words(topic) & words(text))

    def likeness(self, one: str, other: str) -> float:
        """Return the share of their words that both have, figures apart."""
        ours, theirs = ({word for word in words(text) if not word[0].isdigit()} for text in (one, other))
        return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))

    def fulfils(self, condition: str, change: Change) -> bool:
        """Say whether a change brings most of the condition's words."""
        wanted = words(condition)
        is_there = len(wanted & words(change.in_full)) >= _MOST_OF_A_CONDITION * len(wanted)
        return bool(change.now) and is_there and not wanted & words(change.now) <= words(change.was)

    def is_error(self, page: str) -> bool:
        """Look for words such as "went wrong"."""
        return _ERROR.search(page) is not None


def _plain(text: str) -> str:
    return _NOT_A_WORD.sub(" ", spaced(text)).lower().strip()


def is_typo(change: Change) -> bool:
    """Say whether a change leaves every word the same, but for one letter inside a long one that is no name."""
    was, now = essence(change.was).split(), essence(change.now).split()
    names = {word.lower() for word in re.findall(r"[A-Z]\w+", change.was)}
    differing = [(old, new) for old, new in zip(was, now, strict=False) if old != new]
    return len(was) == len(now) and all(old not in names and _is_misspelt(old, new) for old, new in differing)


def _is_misspelt(old: str, new: str) -> bool:
    is_long_word = old.isascii() and old.isalpha() and len(old) >= _SHORTEST_MISSPELLING
    same_ends = old[:2] == new[:2] and old[-1] == new[-1]
    shared = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    return is_long_word and same_ends and shared >= max(len(old), len(new)) - 1


def _reverses(change: Change) -> bool:
    was, now = _plain(change.was), _plain(change.now)
    dropped = set(was.split()) - set(now.split())
    added = set(now.split()) - set(was.split())
    if any(are_opposites(old, new) for old in dropped for new in added):
        return True
    alike = SequenceMatcher(None, was, now).quick_ratio() > _SAME_SENTENCE
    # As written for "isn't", and as plain words for "not_supported" or "isDisabled".
    was_negated = is_negated(change.was) or is_negated(was)
    now_negated = is_negated(change.now) or is_negated(now)
    return alike and was_negated != now_negated
