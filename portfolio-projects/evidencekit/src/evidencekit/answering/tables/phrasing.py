"""A plan and its result in words. The sentence says exactly what was computed, so a misreading shows."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evidencekit.answering.tables.frame import Column, Frame, plain_number
from evidencekit.answering.tables.plans import Field, Filter, Plan
from evidencekit.core.text import clip
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language

MOST_LISTED = 20
_PLACES = 4  # of an average
_LONGEST_CELL = 200
_SIGNS = {"=": "=", "<>": "≠", ">": ">", "<": "<", ">=": "≥", "<=": "≤"}


@dataclass(frozen=True)
class Phraser:
    """Words one plan in the asker's language."""

    plan: Plan
    frame: Frame
    language: Language
    is_of_one_row: bool = False

    def say(self, key: str, **values: object) -> str:
        """Return a message about tables."""
        return translate(f"table.{key}", self.language, **values)

    def what(self) -> str:
        """Name what was computed, with its conditions."""
        plan = self.plan
        names = ", ".join(column.name for column in plan.targets)
        is_read_off = plan.operation == "lookup" or (self.is_of_one_row and plan.operation == "sum" and plan.comparison)
        what = names if is_read_off or plan.comparison == "range" else self.say(plan.operation, column=names)
        if plan.group:
            what = self.say(f"{plan.order}_group" if plan.order else "by", what=what, group=self._field(plan.group))
        if plan.place > 1:
            what = self.say("place", what=what, place=plan.place)
        if plan.comparison:
            what = self.say(plan.comparison, what=what)
        if is_read_off and plan.filters and all(map(_is_a_name, plan.filters)):
            return ", ".join([*(str(each.values[0]) for each in plan.filters), what])
        if plan.filters:
            what = self.say("where", what=what, conditions=self.say("and").join(map(self._condition, plan.filters)))
        return what

    def _field(self, field: Field) -> str:
        return self.say(field.part, column=field.column.name) if field.part else field.column.name

    def _condition(self, condition: Filter) -> str:
        values = [value if isinstance(value, str) else plain_number(value) for value in condition.values]
        listed = self.say("or").join(values[:5]) + ("…" if len(values) > 5 else "")
        return f"{self._field(condition.field)} {_SIGNS[condition.relation]} {listed}"

    def figure(self, value: Any, column: Column | None) -> str:
        """Write one computed figure."""
        if value is None:
            return "–"
        if column is None or self.plan.operation in ("count", "distinct"):
            return plain_number(value)
        if self.plan.operation == "average" and abs(value) >= 1:
            return column.written(value, _PLACES)
        return column.written(value, 2 * _PLACES if self.plan.operation == "average" else 12)

    def figures(self, values: tuple[Any, ...]) -> str:
        """Write an aggregate of each target, and the sum of several sums."""
        targets = self.plan.targets
        if len(targets) < 2:
            return self.figure(values[0], next(iter(targets), None))
        each = [f"{self.figure(value, column)} ({column.name})" for value, column in zip(values, targets, strict=True)]
        if self.plan.operation != "sum" or None in values:
            return ", ".join(each)
        return f"{' + '.join(each)} = {self.figure(float(sum(map(_exact, values))), targets[0])}"

    def groups(self, rows: list[tuple[Any, ...]]) -> str:
        """Write each group with its figure."""
        names = [name if isinstance(name, str) else plain_number(name) for name, *_ in rows]
        return self.listed([f"{name} ({self.figures(row[1:])})" for name, row in zip(names, rows, strict=True)])

    def cells(self, rows: list[int], columns: list[Column], beside: list[Column]) -> str:
        """Write cells as they are shown, each row's with what tells it from the others."""
        entries = []
        for row in rows[: MOST_LISTED + 1]:
            entry = ", ".join(clip(column.shown[row], _LONGEST_CELL) or "–" for column in columns)
            others = [f"{each.name}: {clip(each.shown[row], _LONGEST_CELL)}" for each in beside if each not in columns]
            entries.append(f"{entry} ({', '.join(others)})" if others else entry)
        return self.listed(list(dict.fromkeys(entries)), len(rows) > MOST_LISTED + 1)

    def listed(self, entries: list[str], has_more: bool = False) -> str:
        """Join entries, and say so if there are more than are shown."""
        more = [self.say("more")] if has_more or len(entries) > MOST_LISTED else []
        return "; ".join([*entries[:MOST_LISTED], *more])

    def compared(self, values: tuple[Any, ...]) -> str | None:
        """Write two figures and what follows from them; None if one is missing."""
        plan = self.plan
        first, second = values
        if first is None or second is None:
            return None
        column = next(iter(plan.targets), None)
        names = [self._condition(side) for side in plan.sides] or [each.name for each in plan.targets]
        if plan.comparison in ("range", "share"):
            names = (
                [self.say("highest"), self.say("lowest")] if plan.comparison == "range" else [*names, self.say("all")]
            )
        sides = [(value, f"{self.figure(value, column)} ({name})") for value, name in zip(values, names, strict=True)]
        if plan.comparison == "ratio":
            return f"{plain_number(first / second, _PLACES)} = {sides[0][1]} / {sides[1][1]}" if second else None
        if plan.comparison == "share":
            return f"{plain_number(100 * first / second, 2)}% = {sides[0][1]} / {sides[1][1]}" if second else None
        if plan.comparison in ("change", "growth") or first < second:
            sides.reverse()
        (later, minuend), (earlier, subtrahend) = sides
        gap = float(_exact(later) - _exact(earlier))
        if plan.comparison != "growth":
            return f"{self.figure(gap, column)} = {minuend} − {subtrahend}"
        return f"{plain_number(100 * gap / abs(earlier), 2)}% = {minuend} / {subtrahend} − 1" if earlier > 0 else None


def _is_a_name(condition: Filter) -> bool:
    return condition.relation == "=" and len(condition.values) == 1 and isinstance(condition.values[0], str)


def _exact(number: float) -> Decimal:
    return Decimal(repr(number))
