"""Which item of the old version became which item of the new."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher

from evidencekit.language.dates import NAME_LISTS
from evidencekit.language.terms import terms
from research_assistant.domain.watch import Item

_TELLING = 400  # characters of an item that are enough to know it by
_MOST_PAIRS = 250_000  # that are compared for likeness; past this, only keys, shapes and places pair
_MOST_SPELLED_PAIRS = 400  # for comparing letter by letter
_SHARED_LETTERS = 0.8
# Likeness runs from 0 to 1.
_ALIKE = 0.45
_SAME_SPELLING = 0.5
_SAME_LABEL = 0.6
_SAME_CONTEXT_BONUS = 0.3

_LABEL = re.compile(r"[^:：]{1,40}[:：]")
_NAME_OF_A_DAY = "|".join(NAME_LISTS["month_or_day_stem"])
_FIGURE = re.compile(rf"\d(?:[\d.,]*\d)?(?:st|nd|rd|th| ?[apAP][mM]\b)?|\b(?:{_NAME_OF_A_DAY})[a-z]{{0,6}}\b")

Pairs = dict[int, int]  # from a position in the old version to one in the new


def shape_of(text: str) -> str:
    """Return a text without its figures, months and weekdays: what stays the same in a stamp or a price."""
    return _FIGURE.sub("#", text)


class Pairing:
    """Pairs off the items of two versions, by one sign after another. `gone` and `come` are those still unpaired."""

    def __init__(self, old: list[Item], new: list[Item]) -> None:
        self.old = old
        self.new = new
        self.gone = list(range(len(old)))
        self.come = list(range(len(new)))
        self.pairs: Pairs = {}

    def by_key(self, key: Callable[[Item], Hashable]) -> None:
        """Pair, in order, the items that share a key other than None."""
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for was in reversed(self.gone):
            waiting[key(self.old[was])].append(was)
        waiting.pop(None, None)
        found = {}
        for now in self.come:
            if candidates := waiting.get(key(self.new[now])):
                found[candidates.pop()] = now
        self._take(found)

    def by_unique_key(self, key: Callable[[Item], Hashable]) -> None:
        """Pair by a key that no two items of one version share. One that several share identifies none of them."""
        if not (self.gone and self.come):
            return
        uses = [Counter(map(key, items)) for items in (self.old, self.new)]
        shared = {each for counted in uses for each, count in counted.items() if count > 1}
        self.by_key(lambda item: None if key(item) in shared else key(item))

    def by_ends(self) -> None:
        """Pair the items that both versions end and begin with, so that a line that recurs keeps to its place."""
        shortest = min(len(self.old), len(self.new))
        found: Pairs = {}
        while len(found) < shortest and self.old[-1 - len(found)] == self.new[-1 - len(found)]:
            back = len(found) + 1
            found[len(self.old) - back] = len(self.new) - back
        for at in range(shortest - len(found)):
            if self.old[at] != self.new[at]:
                break
            found[at] = at
        self._take(found)

    def in_renamed_records(self, lasting: set[str]) -> None:
        """Pair the differing fields of a renamed record, which is known by a value that no other has."""
        gone = [self.old[was] for was in self.gone if _is_field_of_a_passing_record(self.old[was], lasting)]
        come = [self.new[now] for now in self.come if _is_field_of_a_passing_record(self.new[now], lasting)]
        uses = Counter(item.text for item in (*gone, *come))
        new_record = {item.text: item.context for item in come if uses[item.text] == 2}
        renamed = {item.context: new_record[item.text] for item in gone if item.text in new_record}
        fields = {(self.new[now].context, self.new[now].keys): now for now in self.come}
        found = {}
        for was in self.gone:
            item = self.old[was]
            now = fields.pop((renamed[item.context], item.keys), None) if item.context in renamed else None
            if now is not None and self.new[now].text != item.text:
                found[was] = now
        self._take(found)

    def by_shape(self) -> None:
        """Pair the items that differ only in their figures."""
        self.by_key(lambda item: (item.context, item.role, shape_of(item.text[:_TELLING])))

    def by_likeness(self) -> None:
        """Pair the items that share most of their words or letters, the likest first."""
        count = len(self.gone) * len(self.come)
        if not 0 < count <= _MOST_PAIRS:
            return
        arrivals = {now: _Traits(self.new[now]) for now in self.come}
        scored = []
        for was in self.gone:
            before = _Traits(self.old[was])
            for now, after in arrivals.items():
                if likeness := before.likeness(after, by_letter=count <= _MOST_SPELLED_PAIRS):
                    scored.append((-likeness, was, now))
        found: Pairs = {}
        claimed = set()
        for _, was, now in sorted(scored):
            if was not in found and now not in claimed:
                found[was] = now
                claimed.add(now)
        self._take(found)

    def by_place(self) -> None:
        """Pair the items that have taken each other's place, one for one, as "Sold out" takes that of "In stock"."""
        left = _gaps(self.old, {was: was for was in self.pairs})
        arrived = _gaps(self.new, {now: was for was, now in self.pairs.items()})
        found: Pairs = {}
        for place, gone in left.items():
            if len(gone) == len(arrived.get(place, [])):
                found.update(zip(gone, arrived[place], strict=True))
        self._take(found)

    def _take(self, found: Pairs) -> None:
        arrived = set(found.values())
        self.pairs |= found
        self.gone = [was for was in self.gone if was not in found]
        self.come = [now for now in self.come if now not in arrived]


def _is_field_of_a_passing_record(item: Item, lasting: set[str]) -> bool:
    return item.role == "data" and item.context not in lasting


def _gaps(items: list[Item], paired: dict[int, int]) -> dict[tuple[int, str], list[int]]:
    """Group the unpaired items by their role, and by the old position of the paired item that they follow."""
    gaps: dict[tuple[int, str], list[int]] = defaultdict(list)
    after = -1
    for at, item in enumerate(items):
        if at in paired:
            after = paired[at]
        elif not item.keys:
            gaps[after, item.role].append(at)
    return gaps


class _Traits:
    def __init__(self, item: Item) -> None:
        self.item = item
        self.text = item.text[:_TELLING]
        label = _LABEL.match(self.text) if item.role == "text" else None
        self.label = label.group() if label else ""  # such as "Status:"
        # Without figures, since those are what an edit changes.
        self.terms = {term for term in terms(self.text) if not term[0].isdigit()} or {""}

    def likeness(self, other: "_Traits", *, by_letter: bool) -> float:
        """Return 0 unless one could be an edit of the other."""
        same_context = self.item.context == other.item.context
        roles = {self.item.role, other.item.role}
        belongs_to_its_key = "link" in roles or roles <= {"data", "offer"}
        if self.item.text == other.item.text:  # it has moved, unless something else took its place
            return 0
        if belongs_to_its_key and not (same_context and len(roles) == 1):
            return 0
        likeness = 2 * len(self.terms & other.terms) / (len(self.terms) + len(other.terms))
        if self.label and self.label == other.label:
            likeness = max(likeness, _SAME_LABEL)
        if likeness < _ALIKE and by_letter and self._is_spelled_like(other):  # a short text may share no whole word
            likeness = _SAME_SPELLING
        if likeness < _ALIKE:
            return 0
        return likeness + _SAME_CONTEXT_BONUS if same_context else likeness

    def _is_spelled_like(self, other: "_Traits") -> bool:
        letters = SequenceMatcher(None, self.text, other.text)
        return letters.quick_ratio() > _SHARED_LETTERS and letters.ratio() > _SHARED_LETTERS
