"""The conditions that a question puts on a table's rows."""

import re
from decimal import Decimal
from functools import cache
from itertools import pairwise

from evidencekit.answering.tables.cells import scale_in
from evidencekit.answering.tables.frame import Column, Frame
from evidencekit.answering.tables.mentions import Named, Value
from evidencekit.answering.tables.plans import Field, Filter, NotComputable, Unclear
from evidencekit.answering.tables.wording import Wording, cue
from evidencekit.language.dates import MONTHS, take_dates
from evidencekit.language.figures import figures_in
from evidencekit.language.numerals import chinese_value

_BEFORE = {">=": "at_least", "<=": "at_most", ">": "more_than", "<": "less_than"}
_AFTER = {">=": "or_more", "<=": "or_less", ">": "later", "<": "earlier"}
_NUMBER = re.compile(
    r"(?<![\w.])[-−]?[$€£¥]?\d+(?:[.,]\d+)*(?:\s?(?:%|thousand|million|billion|[万亿]|k\b))?年?", re.I | re.A
)
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b|(?<![\d个])(\d\d?|十?[一二三四五六七八九十])月份?")
_QUARTER = re.compile(r"\bQ([1-4])\b|\b(first|second|third|fourth) quarter\b|第?([一二三四1-4])季度", re.I | re.A)
_HALF = re.compile(r"\b(?:first|second) half\b|\bH[12]\b|[上下]半年", re.I | re.A)
_TO = re.compile(r"\s*(?:to|through|and|[-–~]|到|至|和)\s*", re.I)
_ORDINALS = ["first", "second", "third", "fourth"]
_NEAR = 12  # characters between a number and the name of its column
_YEARS = range(1000, 2101)


@cache
def _ending_in(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{cue(name).pattern})[\s\0]*\Z", re.I)


class Conditions:
    """Gathers a question's filters."""

    def __init__(self, wording: Wording, frame: Frame) -> None:
        self.filters: list[Filter] = []
        self._wording = wording
        self._frame = frame

    def add_values(self, values: list[Value], named: list[Named]) -> None:
        """Keep the rows that hold the cells which the question names, or leave them out."""
        excluded_until = -1
        for value in values:
            column = self._column_of(value, named)
            negation = _ending_in("excluding").search(self._wording.rest[: value.start].rstrip("\0 "))
            is_listed_on = 0 <= value.start - excluded_until <= len(" and ") and excluded_until >= 0
            if negation:
                self._wording.use(*negation.span())
            if negation or is_listed_on:
                excluded_until = value.end
            relation = "<>" if negation or is_listed_on else "="
            self.filters.append(Filter(Field(column), relation, list(value.cells[column]), value.start))

    def _column_of(self, value: Value, named: list[Named]) -> Column:
        own = [each for each in named if each.column in value.cells]
        nearest = min(own, key=lambda each: each.distance(value.start, value.end), default=None)
        if nearest:
            nearest.is_used = True
            return nearest.column
        if len(value.cells) > 1:
            raise Unclear("which_column", tuple(column.name for column in value.cells))
        return next(iter(value.cells))

    def add_switches(self, named: list[Named]) -> None:
        """Read the name of a column of yes and no, such as Remote, as the condition that it is yes."""
        for each in named:
            cells = set(each.column.shown) - {""} if each.column.is_text else set()
            yes: list[str | float] = [cell for cell in sorted(cells) if cue("yes").fullmatch(cell)]
            is_asked_for = any(other.field.column.is_text for other in self.filters) and not cue("count").search(
                self._wording.text
            )
            if yes and len(cells) <= 2 and not each.is_used and not is_asked_for:
                each.is_used = True
                self.filters.append(Filter(Field(each.column), "=", yes, each.start))

    def add_days(self) -> None:
        """Read whole dates, and months with their years, before their numbers are taken for anything else."""
        if not any(column.dates for column in self._frame.columns):
            return
        for (year, month, day), written in take_dates(self._wording.rest)[0].items():
            start = self._wording.rest.find(written)
            is_one_of_two = not day and len(_MONTH.findall(self._wording.rest)) > 1  # "January to March 2024"
            if year and start >= 0 and not is_one_of_two:
                field = Field(self._dates([]), "" if day else "month")
                self._add(field, f"{year}-{month:02}" + (f"-{day:02}" if day else ""), start, start + len(written))

    def add_periods(self, named: list[Named]) -> None:
        """Read months and quarters."""
        if not any(column.dates for column in self._frame.columns):
            return
        for found in _MONTH.finditer(self._wording.rest):
            month = int(chinese_value(found[1]) or 0) if found[1] else MONTHS.index(found.group()) + 1
            self._add(Field(self._dates(named), "month_of_year"), month, *found.span())
        for found in self._wording.take(_HALF):
            is_first = found.group()[0] in "上Ff" or found.group().endswith("1")
            field = Field(self._dates(named), "month_of_year")
            self.filters.append(Filter(field, "<=" if is_first else ">", [6], found.start()))
        for found in self._wording.take(_QUARTER):
            written = found[1] or found[3]
            quarter = int(chinese_value(written) or 0) if written else _ORDINALS.index(found[2].lower()) + 1
            months: list[str | float] = list(range(3 * quarter - 2, 3 * quarter + 1))
            self.filters.append(Filter(Field(self._dates(named), "month_of_year"), "=", months, found.start()))

    def add_numbers(self, named: list[Named], about: str) -> None:
        """Read each number that is left as a condition on the column that is named beside it, or on the year."""
        for found in _NUMBER.finditer(self._wording.rest):
            figures = figures_in(found.group().lower().replace("k", " thousand").removesuffix("年")).numbers
            if len(figures) != 1 or figures[0].is_version:
                raise NotComputable
            number = float(Decimal(figures[0].value)) * (-1 if found.group()[0] in "-−" else 1)
            if field := self._field_for(number, found, named):
                text = found.group()
                if figures[0].scaled:  # "over 3 million", of a table that is in millions
                    number /= scale_in(" ".join([field.column.written(0), field.column.name, about]))
                self._add(field, text if field.column.is_text else number, *found.span())
            elif found.group().removesuffix("年") not in about:
                raise NotComputable

    def _field_for(self, number: float, found: re.Match[str], named: list[Named]) -> Field | None:
        start, end = found.span()
        last = self.filters[-1] if self.filters else None
        if last and last.field.column.numbers and _TO.fullmatch(self._between(last, start)):
            return last.field
        is_compared = self._relation(start, end, use=False) != "=" or self._opens_range(start, end)
        for each in named:
            if not each.column.is_measure and each.distance(start, end) <= 2 and found.group() in each.column.shown:
                each.is_used = True  # "order 2024" is no year
                return Field(each.column)
        numeric = [each for each in named if each.column.is_measure]
        nearest = min(
            numeric, key=lambda each: (each.distance(start, end) > 1, self._gap(each, start, end)), default=None
        )
        is_year = number in _YEARS and found.group()[:4].isdecimal() and not self._names_a_row(found.group())
        if is_year and (year := self._years(named)) and not (is_compared and self._is_amount(start, nearest)):
            return year
        if nearest and (is_compared or self._holds(nearest, number, start, end)):
            if len(nearest.columns) > 1:
                raise Unclear("which_column", tuple(column.name for column in nearest.columns))
            nearest.is_used = True
            return Field(nearest.column)
        if is_compared and len(self._frame.measures) == 1:
            return Field(self._frame.measures[0])
        holding = [each for each in self._frame.columns if not each.is_measure and found.group() in each.shown]
        return Field(holding[0]) if len(holding) == 1 and not is_compared else None

    def _names_a_row(self, written: str) -> bool:
        return any(not (each.is_measure or each.is_year) and written in each.shown for each in self._frame.columns)

    def _between(self, earlier: Filter, start: int) -> str:
        return self._wording.rest[earlier.start : start].lstrip("\0")

    def _gap(self, named: Named, start: int, end: int) -> int:
        """A condition mostly follows its column's name, so one that comes later counts as further away."""
        return named.distance(start, end) + (2 * _NEAR if named.start > start else 0)

    def _holds(self, named: Named, number: float, start: int, end: int) -> bool:
        return (named.distance(start, end) <= _NEAR and number not in _YEARS) or number in named.column.values

    def _is_amount(self, start: int, nearest: Named | None) -> bool:
        """Say whether "over 2000" is of an amount: a year is said to be before, after or since."""
        before = self._wording.text[:start].lower().split()[-1:]
        is_of_time = before in (["before"], ["after"], ["since"], ["until"], ["between"], ["from"])
        return nearest is not None and not is_of_time and self._wording.text[start + 4 : start + 5] != "年"

    def _opens_range(self, start: int, end: int) -> bool:
        joint = _TO.match(self._wording.rest, end)
        return bool(joint and _NUMBER.match(self._wording.rest, joint.end()))

    def _years(self, named: list[Named]) -> Field | None:
        columns = [column for column in self._frame.columns if column.is_year]
        if not columns:
            return Field(self._dates(named), "year") if any(each.dates for each in self._frame.columns) else None
        return Field(self._one_of(columns, named))

    def _dates(self, named: list[Named]) -> Column:
        return self._one_of([column for column in self._frame.columns if column.dates], named)

    def _one_of(self, columns: list[Column], named: list[Named]) -> Column:
        text = self._wording.text.lower()
        meant = [each for each in named if each.column in columns]
        chosen = [each.column for each in meant] or [each for each in columns if each.name.lower() in text] or columns
        if len(chosen) > 1:
            raise Unclear("which_column", tuple(column.name for column in chosen))
        return chosen[0]

    def _add(self, field: Field, value: str | float, start: int, end: int) -> None:
        if field.column.dates and field.column.dates.doubt and field.part != "year":
            raise Unclear("which_date", (field.column.dates.doubt,))
        relation = self._relation(start, end, use=True)
        self._wording.use(start, end)
        self.filters.append(Filter(field, relation, [value], start))

    def _relation(self, start: int, end: int, *, use: bool) -> str:
        rest = self._wording.rest
        for relation, name in _BEFORE.items():
            if found := _ending_in(name).search(rest[:start]):
                return self._noted(relation, *found.span(), use)
        for relation, name in _AFTER.items():
            if found := re.compile(rf"[\s\0]*[^\W\d]?(?:{cue(name).pattern})", re.I).match(rest, end):
                return self._noted(relation, *found.span(), use)
        return "="

    def _noted(self, relation: str, start: int, end: int, use: bool) -> str:
        if use:
            self._wording.use(start, end)
        return relation

    def join_ranges(self) -> None:
        """Read "from 2020 to 2022" and "between 5 and 10" as all that lies between."""
        ordered = sorted(self.filters, key=lambda each: each.start)
        for low, high in pairwise(ordered):
            joint = _TO.fullmatch(self._between(low, high.start))
            if not joint or low.field != high.field or low.field.column.is_text or low.relation != "=":
                continue
            is_a_list = joint.group().strip().lower() in ("and", "和")
            if not is_a_list or self._is_between(low, high):
                low.relation, high.relation = ">=", "<="
                self._wording.use(low.start, high.start)

    def _is_between(self, low: Filter, high: Filter) -> bool:
        return (
            self._wording.text[: low.start].lower().endswith("between ") or "之间" in self._wording.text[high.start :]
        )


def merged(filters: list[Filter]) -> list[Filter]:
    """Make one filter of those that name several values of one column."""
    kept: list[Filter] = []
    for each in filters:
        same = [other for other in kept if other.field == each.field and other.relation == each.relation]
        if same and each.relation in ("=", "<>"):
            same[0].values = list(dict.fromkeys([*same[0].values, *each.values]))
        else:
            kept.append(Filter(each.field, each.relation, list(each.values), each.start))
    return kept
