"""A table made ready for calculation: its columns have kinds, and its totals are told from its data."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from evidencekit.answering.tables.cells import HOURS, Dates, Numbers, dates_in, is_missing, numbers_in
from evidencekit.documents import number_formats
from evidencekit.documents.sheets import column_letters
from evidencekit.documents.tables import Table
from evidencekit.language.wordlists import pattern

ROW = "_row"  # the column that numbers the rows, from 0
_TOTALS = pattern("tables.totals_row")
_IS_TOTAL = re.compile(rf"(?:{_TOTALS.pattern})\s*(?:[:：]|[(（].*)?", re.I)
_NAMES_A_TOTAL = re.compile(rf"^(?:{_TOTALS.pattern})(?![a-z])|(?<![a-z])(?:{_TOTALS.pattern})\W*$", re.I)
_PART = pattern("tables.part_row")
_IDENTIFIER = pattern("tables.identifier")
_YEAR = pattern("tables.year")
_DATE = pattern("tables.date")
_SERIAL = re.compile(r"[2-5]\d{4}")  # 1954 to 2064
_LABEL_COLUMNS = 3  # a total's label is in one of the first
_ROUNDING = 0.005  # of a total: printed figures are rounded
_LONGEST_RUN = 200  # rows
_FEWEST_PARTS = 3
_YEARS = range(1900, 2101)


@dataclass(eq=False)
class Column:
    """One column. It holds numbers, dates or, with neither, text."""

    name: str
    position: int
    shown: list[str]
    numbers: Numbers | None = None
    dates: Dates | None = None

    @property
    def sql(self) -> str:
        """Its name in a query."""
        return '"' + self.name.replace('"', '""') + '"'

    @cached_property
    def values(self) -> list[float | None] | list[str | None]:
        """Its cells as the engine gets them."""
        typed = self.numbers or self.dates
        return typed.values if typed else [cell or None for cell in self.shown]

    @property
    def is_text(self) -> bool:
        """Whether it holds neither numbers nor dates."""
        return self.numbers is None and self.dates is None

    @cached_property
    def is_year(self) -> bool:
        """Whether its numbers are years."""
        if self.numbers is None or not (_YEAR.search(self.name) or self.position == 0):
            return False
        earliest = 1000 if _YEAR.search(self.name) else _YEARS.start
        return all(
            value is None or (value % 1 == 0 and earliest <= value < _YEARS.stop) for value in self.numbers.values
        )

    @property
    def is_measure(self) -> bool:
        """Whether its numbers are amounts."""
        return self.numbers is not None and not self.is_year and not _IDENTIFIER.search(self.name.replace("_", " "))

    def written(self, number: float, places: int = 12) -> str:
        """Write a result as this column writes its numbers, to at most so many decimal places."""
        style = self.numbers or Numbers([])
        if style.after == HOURS:
            minutes = round(abs(number) * 60)
            return f"{'-' if number < 0 else ''}{minutes // 60}:{minutes % 60:02}"
        whole, _, fraction = plain_number(abs(number), places, grouped=style.is_grouped).partition(".")
        cents = style.places if style.before else 0
        digits = f"{whole}.{fraction.ljust(cents, '0')}".removesuffix(".")
        return f"{'-' if number < 0 else ''}{style.before}{digits}{style.after}"


def plain_number(number: float, places: int = 12, *, grouped: bool = False) -> str:
    """Write a number with no noise from binary fractions."""
    if isinstance(number, int):
        return f"{number:,}" if grouped else str(number)
    places = max(0, min(places, 15 - len(str(int(abs(number))))))
    digits = f"{number:,.{places}f}" if grouped else f"{number:.{places}f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


class Frame:
    """A table with typed columns. `totals` are the rows that sum others, and `data` the rows that count."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = _columns(table)
        self.doubtful_totals: list[int] = []  # rows that call themselves totals, and are counted since they are none
        self.totals = self._totals()
        is_wide = len(table.columns) > 2
        self.headings = {at for at, row in enumerate(table.rows) if is_wide and _is_heading(row.cells)}
        self.data = [at for at in range(len(table.rows)) if at not in self.totals and at not in self.headings]

    @property
    def measures(self) -> list[Column]:
        """The columns of amounts."""
        return [column for column in self.columns if column.is_measure]

    def label(self, rows: Sequence[int] = ()) -> Column:
        """Return the column that best tells these rows apart, or else all rows."""
        naming = [column for column in self.columns if not column.is_measure] or self.columns
        return max(naming, key=lambda column: (len({column.shown[row] for row in rows or self.data}), column.is_text))

    def _totals(self) -> set[int]:
        totals: set[int] = set()
        last = len(self.table.rows) - 1
        for at, row in enumerate(self.table.rows):
            labels = [cell for cell in row.cells[:_LABEL_COLUMNS] if cell and not cell[-1].isdecimal()]
            if any(map(_IS_TOTAL.fullmatch, labels)) or any(map(_PART.match, labels)):
                totals.add(at)
            elif any(map(_NAMES_A_TOTAL.search, labels)):
                if self._sums_rows_above(at, totals):
                    totals.add(at)
                else:
                    self.doubtful_totals.append(at)
            elif at == last and not labels and self._is_unlabelled_total(at, totals):
                totals.add(at)
        return totals

    def _is_unlabelled_total(self, at: int, totals: set[int]) -> bool:
        has_labels_above = bool(self.columns[0].shown[0]) and not self.columns[0].shown[at]
        return has_labels_above and at > 1 and self._sums_rows_above(at, totals)

    def _sums_rows_above(self, at: int, totals: set[int]) -> bool:
        """Say whether some figure of a row is the sum of those since the last total, or of all above it."""
        if len(self.doubtful_totals) > 100:  # it is a common word in this table
            return False
        since = max(totals, default=-1) + 1
        for column in self.measures:
            values = column.numbers.values if column.numbers else []
            for start in (since, 0):
                above = sum(values[row] or 0 for row in range(start, at) if row not in totals)
                if (own := values[at]) and abs(own - above) <= _ROUNDING * abs(own):
                    return True
            runs = accumulate(values[row] or 0 for row in reversed(range(at)) if row not in totals)
            if any(math.isclose(run, values[at] or math.nan) for run in islice(runs, 1, _LONGEST_RUN)):
                return True  # a total of several subtotals
        return False

    def hidden_total(self, column: Column, rows: list[int]) -> int | None:
        """Return the first or the last of these rows, if its figure is the sum of all the others'."""
        if column.numbers is None or len(rows) <= _FEWEST_PARTS:
            return None
        values = column.numbers.values
        whole = sum(values[row] or 0 for row in rows)
        for row in (rows[-1], rows[0]):
            if whole and math.isclose(2 * (values[row] or 0), whole):
                return row
        return None

    def unread(self, column: Column, rows: list[int]) -> list[int]:
        """Return those of the rows in which a column of numbers has something else."""
        return [row for row in rows if column.values[row] is None and not is_missing(column.shown[row])]


def _is_heading(cells: tuple[str, ...]) -> bool:
    return bool(cells[0]) and not any(cells[1:])


def _from_serials(texts: list[str]) -> list[str]:
    """A sheet that has lost its formats holds each date as a count of days."""
    return [number_formats.shown(int(text), "yyyy-mm-dd").value if _SERIAL.fullmatch(text) else text for text in texts]


def _columns(table: Table) -> list[Column]:
    columns = []
    exact = []
    taken = {ROW}
    for position, given in enumerate(table.columns):
        name = given or f"column {column_letters(position)}"
        while name.lower() in taken:
            name = f"{name} ({column_letters(position)})"
        taken.add(name.lower())
        shown = [row.cells[position] if position < len(row.cells) else "" for row in table.rows]
        values = [
            row.values[position] if position < len(row.values) else cell
            for row, cell in zip(table.rows, shown, strict=True)
        ]
        column = Column(name, position, shown, dates=dates_in(_from_serials(values) if _DATE.search(name) else values))
        column.numbers = None if column.dates else numbers_in(shown, values)
        columns.append(column)
        exact.append(values)
    if any(column.numbers and column.numbers.has_decimal_comma for column in columns):
        for column, values in zip(columns, exact, strict=True):
            column.numbers = column.numbers and numbers_in(column.shown, values, prefers_comma=True)
    return columns
