"""Which changes meet a watch's condition, and which values it follows over time."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from evidencekit.language.dates import is_year
from evidencekit.language.terms import words
from research_assistant.ambient.detect.values import (
    both_sides,
    is_named_version,
    is_the_price_itself,
    readings_in,
    version_key,
)
from research_assistant.ambient.grade.conditions import Condition, Rule
from research_assistant.domain.watch import Change, Item, Reading, View

_SIGNS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_MOVEMENTS: dict[str, Callable[[float, float], bool]] = {
    "falls": operator.lt,
    "rises": operator.gt,
    "changes": operator.ne,
}
_MOST_READ = 10_000  # items of a source that are read for values
MOST_FOLLOWED = 24  # values of one watch


@dataclass
class Values:
    """The values that one version of a source gives."""

    view: View

    @cached_property
    def by_item(self) -> list[tuple[Item, Reading]]:
        """Each value, with the item that gives it."""
        items = islice(self.view.content, _MOST_READ)
        return [(item, reading) for item in items for reading in readings_in(item)]

    @cached_property
    def latest(self) -> Reading | None:
        """The highest version. Where some are named as such, the others are of other things, or are dates."""
        versions = [(item, reading) for item, reading in self.by_item if reading.measure == "version"]
        named = [reading for item, reading in versions if is_named_version(item)] or [each for _, each in versions]
        undated = [reading for reading in named if not is_year(reading.shown.partition(".")[0])]
        return max(undated or named, key=version_key, default=None)

    def subject_of(self, rule: Rule) -> set[str]:
        """Return the words of a rule's subject that tell this source's values apart."""
        wanted = words(rule.subject)
        if rule.measure == "number" or not wanted:
            return wanted
        labels = " ".join(reading.label for _, reading in self.by_item if reading.measure == rule.measure)
        return wanted & words(labels)

    def meant_by(self, rule: Rule) -> list[tuple[Item, Reading]]:
        """Return the values that a rule is about. Of prices: the offers, else those that stand alone, else all."""
        subject = self.subject_of(rule)
        found = [(item, each) for item, each in self.by_item if each.measure == rule.measure and _names(each, subject)]
        offers = [(item, each) for item, each in found if item.role == "offer"]
        plain = [pair for pair in found if rule.measure == "price" and is_the_price_itself(*pair)]
        return offers or plain or found

    def followed(self, condition: Condition | None) -> list[Reading]:
        """Return the values to chart: those of the condition, or else the prices and the stock."""
        rules = [rule for rule in (condition.rules if condition else ()) if rule.measure in ("price", "number")]
        rules = rules or [Rule("price", "changes")]
        found = [reading for rule in (*rules, Rule("stock", "changes")) for _, reading in self.meant_by(rule)]
        if condition and self.latest and any(rule.measure == "version" for rule in condition.rules):
            found.insert(0, self.latest)
        first_of_each = {(reading.label, reading.measure): reading for reading in reversed(found)}
        return list(reversed(first_of_each.values()))[:MOST_FOLLOWED]

    def satisfying(self, rule: Rule) -> list[Item]:
        """Return the items by which a rule holds as things stand. A movement never does."""
        if rule.test == "contains":
            return [item for item in self.view.flat if _says(item.text, rule)]
        return [item for item, reading in self.meant_by(rule) if _holds(rule, reading)]


def _names(reading: Reading, subject: set[str]) -> bool:
    if reading.measure == "number":  # "seats left" may be worded otherwise on the page
        return bool(subject & words(reading.label))
    return subject <= words(reading.label) if subject else True


def _says(text: str, rule: Rule) -> bool:
    return rule.value.casefold() in text.casefold()


def _holds(rule: Rule, reading: Reading) -> bool:
    if rule.measure == "stock":
        return reading.shown.replace(" ", "_") == rule.test
    return rule.test in _SIGNS and reading.amount is not None and _SIGNS[rule.test](reading.amount, float(rule.value))


def already_met(condition: Condition, values: Values) -> Item | None:
    """Return an item by which a condition holds at the first look, if it does."""
    found = [values.satisfying(rule) for rule in condition.rules]
    if condition.needs_all and not all(found):
        return None
    return next((items[0] for items in found if items), None)


@dataclass
class Trigger:
    """Tests the changes between two versions. A rule fires as it becomes true, and not again while it stays so."""

    condition: Condition
    old: Values
    new: Values
    judge: Callable[[Rule, Change], bool]  # for a rule about a date or a meaning

    def fired_by(self, changes: list[Change]) -> list[Change]:
        """Return the changes that meet the condition."""
        fired = {rule: self._fired(rule, changes) for rule in self.condition.rules}
        if self.condition.needs_all and not all(found or self._stands(rule) for rule, found in fired.items()):
            return []
        return [change for found in fired.values() for change in found]

    def _stands(self, rule: Rule) -> bool:
        return not _says(self.new.view.text, rule) if rule.test == "lacks" else bool(self.new.satisfying(rule))

    def _fired(self, rule: Rule, changes: list[Change]) -> list[Change]:
        changes = [change for change in changes if change.role != "order"]
        if rule.measure in ("date", "meaning"):
            return [change for change in changes if self.judge(rule, change)]
        if rule.measure == "text":
            return self._words_came_or_went(rule, changes)
        if rule.measure == "version":
            return self._new_version(rule, changes)
        return self._values_meeting(rule, [change for change in changes if not change.aside])

    def _words_came_or_went(self, rule: Rule, changes: list[Change]) -> list[Change]:
        if rule.test == "contains":
            return [change for change in changes if _says(change.now, rule) and not _says(change.was, rule)]
        return [change for change in changes if _says(change.was, rule)] if self._stands(rule) else []

    def _new_version(self, rule: Rule, changes: list[Change]) -> list[Change]:
        before, latest = self.old.latest, self.new.latest
        parts = 1 if rule.test == "major" else None
        if latest is None or (before and version_key(latest)[:parts] <= version_key(before)[:parts]):
            return []
        return [change for change in changes if latest in both_sides(change, "version")[1]][:1]

    def _values_meeting(self, rule: Rule, changes: list[Change]) -> list[Change]:
        meant_before, meant_now = self.old.meant_by(rule), self.new.meant_by(rule)
        meant = {(item.context, item.text) for item, _ in (*meant_before, *meant_now)}
        offered = {reading.amount for item, reading in meant_before if item.role == "offer"}
        sold_out = {reading.label for _, reading in meant_now if reading.shown == "sold out"}
        subject = self.new.subject_of(rule)
        fired = []
        for change in changes:
            was, now = both_sides(change, rule.measure)
            shows_an_offer = any(reading.amount in offered for reading in was)  # the markup may lag behind the page
            if not (shows_an_offer or meant & {(change.context, change.was), (change.context, change.now)}):
                continue
            if rule.test == "in_stock" and change.kind != "edited":
                # A "Sold out" badge that is gone says as much as an "In stock" that has come, if none is left.
                said = [each for each in was if each.shown == "sold out"] or [each for each in now if each.amount]
                is_met = any(reading.label not in sold_out for reading in said)
            else:
                is_met = any(_names(new, subject) and _becomes_true(rule, old, new) for old, new in _lined_up(was, now))
            if is_met:
                fired.append(change)
        return fired


def _lined_up(was: list[Reading], now: list[Reading]) -> list[tuple[Reading | None, Reading]]:
    """Return each value after what it was. When "$300" becomes "Was $300, now $250", both were $300."""
    if len(was) == len(now):
        return list(zip(was, now, strict=True))
    return [(was[-1] if was else None, reading) for reading in now]


def _becomes_true(rule: Rule, was: Reading | None, now: Reading) -> bool:
    movement, _, by = rule.test.partition("_")
    if movement not in _MOVEMENTS:
        return _holds(rule, now) and not (was and _holds(rule, was))
    if was is None or was.amount is None or now.amount is None:
        return False
    least = float(rule.value.removesuffix("%")) if by else 0
    if rule.value.endswith("%"):
        least *= abs(was.amount) / 100
    return _MOVEMENTS[movement](now.amount, was.amount) and abs(now.amount - was.amount) >= least
