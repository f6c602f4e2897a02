"""Two views compared item by item: added, edited, removed. Order and noise do not count."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from evidencekit.language.terms import terms, words
from research_assistant.ambient.detect.noise import denoise, essence, unordered
from research_assistant.domain.watch import Change, Item, View

_A_NOTICE = 1000  # characters, at most
_LEFT_OF_THE_PAGE = 0.25  # at most, when it has become a notice
_ENTRY_KEYS = ("id:", "link:", "body:", "date:")  # the surest first
_LABEL = re.compile(r"[^:：]{1,40}[:：]")

# Pairing a removal with an addition as one edit. Likeness runs from 0 to 1.
_MOST_PAIRS = 1_000_000  # past this, a rewrite is reported as removals and additions
_MOST_SPELLED_PAIRS = 400  # for comparing letter by letter
_SPELLED = 200  # characters of each
_SHARED_LETTERS = 0.8
_ALIKE = 0.45
_SAME_SPELLING = 0.5
_SAME_LABEL = 0.6
_SAME_CONTEXT_BONUS = 0.3

Pair = tuple[Item, Item]


class _Unmatched:
    """The items that have gone and come, less those that have been paired off."""

    def __init__(self, old: View, new: View) -> None:
        self.gone = list(old.items)
        self.come = list(new.items)

    def pair_by(self, key: Callable[[Item], Hashable]) -> list[Pair]:
        """Pair off, in order, the items that share a key other than None."""
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for was in reversed(range(len(self.gone))):
            waiting[key(self.gone[was])].append(was)
        waiting.pop(None, None)
        positions = {}
        for now, item in enumerate(self.come):
            if candidates := waiting.get(key(item)):
                positions[candidates.pop()] = now
        return self.take(positions)

    def take(self, positions: dict[int, int]) -> list[Pair]:
        pairs = [(self.gone[was], self.come[now]) for was, now in positions.items()]
        arrived = set(positions.values())
        self.gone = [item for was, item in enumerate(self.gone) if was not in positions]
        self.come = [item for now, item in enumerate(self.come) if now not in arrived]
        return pairs


def compare(old: View, new: View, ignore: Sequence[str] = ()) -> list[Change]:
    """Return the edits, then the additions, then the removals. Text that matches `ignore` does not count."""
    patterns = [re.compile(each) for each in ignore]

    @cache
    def meaning(text: str) -> str:
        return essence(unordered(denoise(text, patterns)))

    items = _Unmatched(old, new)
    items.pair_by(lambda item: (item.context, item.text))
    items.pair_by(lambda item: (meaning(item.context), meaning(item.text)))
    # Under a renamed heading an item is the same item. Under another heading that existed before, it has moved.
    lasting = {item.context for item in old.items} & {item.context for item in new.items}
    items.pair_by(lambda item: None if item.context in lasting else meaning(item.text))
    items.gone = [item for item in items.gone if meaning(item.text)]
    items.come = [item for item in items.come if meaning(item.text)]

    edits: list[Pair] = []
    if new.rolling:
        for prefix in _ENTRY_KEYS:
            edits += items.pair_by(_unique_key(prefix, old, new))
        items.gone = _not_rolled_off(items.gone, old.items)
    edits += items.take(_similar(items.gone, items.come))

    changes = [Change(was.text, now.text, now.context) for was, now in edits]
    changes += [Change("", item.text, item.context) for item in items.come]
    changes += [Change(item.text, "", item.context) for item in items.gone]
    return changes


def is_stand_in(old: View, new: View, changes: list[Change], topic: str) -> bool:
    """Say whether a page has become a mere notice that shares nothing with it or the topic, as a parked domain does."""
    is_short = len(new.text) <= min(_A_NOTICE, len(old.text) * _LEFT_OF_THE_PAGE)
    if new.rolling or not is_short or set(old.items) & set(new.items):
        return False
    retitled = old.title != new.title and not words(old.title) & words(new.title)
    on_topic = words(topic) & words(f"{new.title} {new.text}")
    return retitled and not on_topic and all(change.kind != "edited" for change in changes)


def _unique_key(prefix: str, *views: View) -> Callable[[Item], Hashable]:
    """A link or a date that several entries share identifies none of them."""
    shared: set[str] = set()
    for view in views:
        uses = Counter(key for item in view.items for key in item.keys)
        shared.update(key for key, count in uses.items() if count > 1)

    def key_of(item: Item) -> str | None:
        return next((key for key in item.keys if key.startswith(prefix) and key not in shared), None)

    return key_of


def _not_rolled_off(gone: list[Item], before: list[Item]) -> list[Item]:
    """An entry was removed only if an older one is still there."""
    newest_first = before
    if all(item.date for item in before):
        newest_first = sorted(before, key=lambda item: item.date, reverse=True)
    missing = set(gone)
    oldest_kept = max((at for at, item in enumerate(newest_first) if item not in missing), default=0)
    return [item for item in newest_first[:oldest_kept] if item in missing]


class _Traits(NamedTuple):
    item: Item
    terms: set[str]  # without figures, since those are what an edit changes
    label: str  # such as "Status:"

    @classmethod
    def of(cls, item: Item) -> "_Traits":
        label = _LABEL.match(item.text)
        said = {term for term in terms(item.text) if not term[0].isdigit()}
        return cls(item, said or {""}, label.group() if label else "")


def _likeness(old: _Traits, new: _Traits, by_letter: bool) -> float:
    likeness = 2 * len(old.terms & new.terms) / (len(old.terms) + len(new.terms))
    if old.label and old.label == new.label:
        return max(likeness, _SAME_LABEL)
    if likeness < _ALIKE and by_letter:  # a short sentence may share no whole word
        spelling = SequenceMatcher(None, old.item.text[:_SPELLED], new.item.text[:_SPELLED]).ratio()
        return _SAME_SPELLING if spelling > _SHARED_LETTERS else 0
    return likeness


def _similar(gone: list[Item], come: list[Item]) -> dict[int, int]:
    """Return the positions of the items that are edits of each other, the likest being paired first."""
    pairs = len(gone) * len(come)
    if pairs > _MOST_PAIRS:
        return {}
    arrivals = [_Traits.of(item) for item in come]
    scored = []
    for was, old in enumerate(map(_Traits.of, gone)):
        for now, new in enumerate(arrivals):
            likeness = _likeness(old, new, by_letter=pairs <= _MOST_SPELLED_PAIRS)
            if likeness >= _ALIKE:
                bonus = _SAME_CONTEXT_BONUS if old.item.context == new.item.context else 0
                scored.append((-(likeness + bonus), was, now))
    positions: dict[int, int] = {}
    claimed = set()
    for _, was, now in sorted(scored):
        if was not in positions and now not in claimed:
            positions[was] = now
            claimed.add(now)
    return dict(sorted(positions.items(), key=lambda pair: pair[1]))
