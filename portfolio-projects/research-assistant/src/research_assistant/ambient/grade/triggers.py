"""Which changes meet a watch's condition, and which values it follows over time."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from evidencekit.language.terms import words
from research_assistant.ambient.detect.values import both_sides, readings_in, stock_in, version_key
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
    def has_offers(self) -> bool:
        """Whether the page states its prices as data, so that others on it are those of delivery or of other goods."""
        return any(item.role == "offer" for item in self.view.items)

    @cached_property
    def latest(self) -> Reading | None:
        """The highest version. Where headings or keys give versions, those in sentences are of other things."""
        versions = [(item, reading) for item, reading in self.by_item if reading.measure == "version"]
        titled = [(item, reading) for item, reading in versions if item.role != "text"]
        return max((reading for _, reading in titled or versions), key=version_key, default=None)

    def subject_of(self, rule: Rule) -> set[str]:
        """Return the words of a rule's subject that tell this source's values apart."""
        wanted = words(rule.subject)
        if rule.measure == "number" or not wanted:
            return wanted
        labels = " ".join(reading.label for _, reading in self.by_item if reading.measure == rule.measure)
        return wanted & words(labels)

    def meant_by(self, rule: Rule) -> list[tuple[Item, Reading]]:
        """Return the values that a rule is about."""
        subject = self.subject_of(rule)
        found = [(item, each) for item, each in self.by_item if each.measure == rule.measure and _names(each, subject)]
        return [(item, each) for item, each in found if item.role == "offer"] or found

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
        if self.condition.needs_all and not all(found or self.new.satisfying(rule) for rule, found in fired.items()):
            return []
        return [change for found in fired.values() for change in found]

    def _fired(self, rule: Rule, changes: list[Change]) -> list[Change]:
        changes = [change for change in changes if change.role != "order"]
        if rule.measure in ("date", "meaning"):
            return [change for change in changes if self.judge(rule, change)]
        if rule.measure == "text":
            return self._words_came_or_went(rule, changes)
        if rule.measure == "version":
            return self._new_version(rule, changes)
        subject = self.new.subject_of(rule)
        return [change for change in changes if not change.aside and self._value_meets(rule, subject, change)]

    def _words_came_or_went(self, rule: Rule, changes: list[Change]) -> list[Change]:
        if rule.test == "contains":
            return [change for change in changes if _says(change.now, rule) and not _says(change.was, rule)]
        return [] if _says(self.new.view.text, rule) else [change for change in changes if _says(change.was, rule)]

    def _new_version(self, rule: Rule, changes: list[Change]) -> list[Change]:
        before, latest = self.old.latest, self.new.latest
        parts = 1 if rule.test == "major" else None
        if latest is None or (before and version_key(latest)[:parts] <= version_key(before)[:parts]):
            return []
        return [change for change in changes if latest in both_sides(change, "version")[1]][:1]

    def _value_meets(self, rule: Rule, subject: set[str], change: Change) -> bool:
        if change.kind == "added" and change.role != "offer" and self.new.has_offers and not subject:
            return False
        was, now = both_sides(change, rule.measure)
        if rule.test == "in_stock" and change.kind == "removed":  # the "Sold out" badge is gone
            return stock_in(change.was) == "sold out" and not self.new.satisfying(
                Rule("stock", "sold_out", "", rule.subject)
            )
        for at, reading in enumerate(now):
            earlier = (
                was[at] if len(was) == len(now) else next((old for old in was if old.label == reading.label), None)
            )
            if _names(reading, subject) and _becomes_true(rule, earlier, reading):
                return True
        return False


def _becomes_true(rule: Rule, was: Reading | None, now: Reading) -> bool:
    if rule.test not in _MOVEMENTS:
        return _holds(rule, now) and not (was and _holds(rule, was))
    if was is None or was.amount is None or now.amount is None:
        return False
    return _MOVEMENTS[rule.test](now.amount, was.amount)
