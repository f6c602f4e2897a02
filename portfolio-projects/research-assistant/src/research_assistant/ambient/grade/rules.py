"""How much a change matters to a topic, by rule. In doubt it is minor, which reaches the digest."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from evidencekit.core.text import clip
from evidencekit.language.dates import MONTH_NAME
from evidencekit.language.figures import Figures, figures_in
from evidencekit.language.messages import translate
from evidencekit.language.negation import are_opposites, denies_what_follows, is_negated
from evidencekit.language.scripts import Language, language_of
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.noise import denoise, essence
from research_assistant.domain.watch import Change, Grade

_SIGNS = {kind: pattern(f"grading.{kind}") for kind in ("security", "breaking", "withdrawal")}
_DEADLINE = pattern("grading.deadline")
_STATUS = pattern("grading.status")
_PRICE = pattern("grading.price")
_PERIOD = pattern("grading.period")
_CLOCK_TIME = re.compile(r"\d:\d\d")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_SHORTEST_MISSPELLING = 6  # letters; in a shorter word, one letter makes another word
_SAME_WORD = 0.87  # of their letters
_SAME_SENTENCE = 0.7
_PAGE_CONSULTED = 200_000  # characters
_REMOVALS_CONSULTED = 2000


@dataclass(frozen=True)
class _Graded:
    change: Change
    kind: str | None  # why it looks serious, if it does
    on_topic: bool
    shared: int  # words of the topic

    @property
    def is_major(self) -> bool:
        return self.kind is not None and self.on_topic

    @property
    def weight(self) -> tuple[bool, bool, int, bool]:
        return self.is_major, self.kind is not None, self.shared, self.change.kind == "edited"


def assess(changes: list[Change], topic: str, title: str, page: str) -> tuple[Grade, list[Change]]:
    """Return the grade, and the changes that matter, the weightiest first. `page` is the source's whole text."""
    language = language_of(topic)
    subject = _Subject(words(topic), words(title), words(f"{title} {page[:_PAGE_CONSULTED]}"))
    removed = " ".join(_plain(change.was) for change in changes[:_REMOVALS_CONSULTED])
    graded = [subject.grade(change, _kind(change, topic, removed)) for change in changes if not is_typo(change)]
    if not graded:
        return Grade("none", translate("grade.typo", language)), []
    graded.sort(key=lambda each: each.weight, reverse=True)
    return _grade(graded[0], language), [each.change for each in graded]


def _grade(first: _Graded, language: Language) -> Grade:
    if first.kind is None:
        return Grade("minor", translate("grade.minor", language))
    why = translate(f"grade.{first.kind if first.on_topic else 'aside'}", language)
    return Grade("major" if first.is_major else "minor", f"{why}: {clip(first.change.now, 160)}")


@dataclass(frozen=True)
class _Subject:
    """The words of the topic, and of the source's title and text."""

    topic: set[str]
    title: set[str]
    page: set[str]

    def grade(self, change: Change, kind: str | None) -> _Graded:
        said = words(f"{change.was} {change.now}") | (words(change.context) - self.title)
        shared = len(self.topic & said)
        return _Graded(change, kind, shared > 0 or self._is_implied(change, kind), shared)

    def _is_implied(self, change: Change, kind: str | None) -> bool:
        """A page that is about the topic need not repeat the topic's words in each sentence."""
        in_other_words = not self.topic & self.page
        titled_as_topic = len(self.topic & self.title) > len(self.topic) / 2
        if in_other_words or titled_as_topic or kind == "price":
            return True
        is_field = ": " in change.now[:30]
        if kind == "withdrawal" and change.kind == "added" and not is_field:
            return False  # a new sentence may withdraw anything at all
        return not self.title or bool(self.topic & self.title)


def _plain(text: str) -> str:
    return essence(_CAMEL_HUMP.sub(" ", denoise(text)))


def is_typo(change: Change) -> bool:
    """Say whether a change leaves every word the same, but for a letter or two inside a long one."""
    was, now = essence(change.was).split(), essence(change.now).split()
    return len(was) == len(now) and all(map(_is_same_word, was, now))


def _is_same_word(old: str, new: str) -> bool:
    if old == new:
        return True
    is_long_word = old.isascii() and old.isalpha() and len(old) >= _SHORTEST_MISSPELLING
    same_ends = old[:2] == new[:2] and old[-1] == new[-1]
    return is_long_word and same_ends and SequenceMatcher(None, old, new).ratio() >= _SAME_WORD


def _kind(change: Change, topic: str, removed: str) -> str | None:
    """Return why a change is serious, if it is. `removed` is all the text that this shift saw go."""
    was, now = _plain(change.was), _plain(change.now)
    if kind := _new_sign(now, was or removed):
        return kind
    if not (was and now):
        return None
    if _STATUS.match(change.now):
        return "reversal"
    old = figures_in(denoise(change.was))
    lost = old.missing_from(figures_in(denoise(change.now)))
    if _moves_a_date(change, old, lost) and _DEADLINE.search(f"{was} {_plain(change.context)}"):
        return "deadline"
    if lost and _PRICE.search(topic) and _PRICE.search(f"{change.now} {change.context}"):
        return "price"
    return "reversal" if _reverses(change, was, now) else None


def _new_sign(now: str, before: str) -> str | None:
    for kind, wording in _SIGNS.items():
        for sign in wording.finditer(now):
            if sign.group() not in before and not denies_what_follows(now[: sign.start()]):
                return kind
    return None


def _moves_a_date(change: Change, old: Figures, lost: list[str]) -> bool:
    if any(figure in old.dates.values() or _PERIOD.search(figure) for figure in lost):
        return True
    return any(set(form.findall(change.was)) - set(form.findall(change.now)) for form in (MONTH_NAME, _CLOCK_TIME))


def _reverses(change: Change, was: str, now: str) -> bool:
    dropped = set(was.split()) - set(now.split())
    added = set(now.split()) - set(was.split())
    if any(are_opposites(old, new) for old in dropped for new in added):
        return True
    alike = SequenceMatcher(None, was, now).quick_ratio() > _SAME_SENTENCE
    # As written for "isn't", and as plain words for "not_supported" or "isDisabled".
    was_negated = is_negated(change.was) or is_negated(was)
    now_negated = is_negated(change.now) or is_negated(now)
    return alike and was_negated != now_negated
