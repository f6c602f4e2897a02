"""Runs one read-only query on one table, in a database of its own in memory.

The engine is SQLite because its authorizer refuses, before anything runs, all but reading: there is no file, no
network and no extension to reach. It is also on every platform that Python is.
"""

import sqlite3
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from evidencekit.answering.tables.frame import ROW, Frame
from evidencekit.core.outcomes import Failure

DATA = "data"  # the rows that count
WITH_TOTALS = "data_with_totals"
SECONDS = 10
MAX_RESULT_ROWS = 1000
_LONGEST_QUERY = 20_000  # bytes
_LONGEST_VALUE = 200_000
_STEPS_BETWEEN_CHECKS = 1000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
_FUNCTIONS = frozenset(
    "abs avg ceil ceiling coalesce count date dense_rank first_value floor glob ifnull iif instr julianday lag"
    " last_value lead length like lower ltrim max median min nullif pow power rank round row_number rtrim seen"
    " sqrt strftime substr substring sum total trim upper".split()
)


@dataclass
class Result:
    """What a query gave, and which of the table's rows it was seen to use."""

    names: list[str]
    rows: list[tuple[Any, ...]]
    used: dict[int, set[int]]  # by column


class _Sum:
    """Adds decimals exactly: 0.1 a hundred thousand times is 10,000."""

    def __init__(self) -> None:
        self._total = Decimal(0)
        self._count = 0

    def step(self, value: object, sign: int = 1) -> None:
        if isinstance(value, int | float):
            self._total += sign * Decimal(repr(value))
            self._count += sign

    def inverse(self, value: object) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return float(self._total) if self._count else None

    def finalize(self) -> float | None:
        return self.value()


class _Average(_Sum):
    def value(self) -> float | None:
        return float(self._total / self._count) if self._count else None


class _Median:
    def __init__(self) -> None:
        self._values: list[float] = []

    def step(self, value: object) -> None:
        if isinstance(value, int | float):
            self._values.append(value)

    def finalize(self) -> float | None:
        return statistics.median(self._values) if self._values else None


class Engine:
    """A table that can be queried as `data`, or as `data_with_totals`.

    with Engine(frame) as engine:
        result = engine.run('SELECT sum("Sales") FROM data')
    """

    def __init__(self, frame: Frame) -> None:
        self._db: Any = sqlite3.connect(":memory:")
        self._used: dict[int, set[int]] = defaultdict(set)
        self._deadline = 0.0
        self._load(frame)
        self._db.create_window_function("sum", 1, _Sum)
        self._db.create_window_function("avg", 1, _Average)
        self._db.create_aggregate("median", 1, _Median)  # type: ignore[arg-type]  # the stub allows only integers
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, _LONGEST_QUERY)
        self._db.set_progress_handler(lambda: time.monotonic() > self._deadline, _STEPS_BETWEEN_CHECKS)
        self._db.set_authorizer(_authorise)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _load(self, frame: Frame) -> None:
        """Each cell is read through `seen`, so that the rows which a query uses are observed and not guessed."""
        stored = [f"c{column.position}" for column in frame.columns]
        counted = set(frame.data)
        numbers = range(len(frame.table.rows))
        self._db.create_function("seen", 3, self._seen)
        self._db.execute(f"CREATE TABLE cells (number, counts, {', '.join(stored)})")
        rows = zip(
            numbers, (at in counted for at in numbers), *(column.values for column in frame.columns), strict=True
        )
        self._db.executemany(f"INSERT INTO cells VALUES (?, ?{', ?' * len(stored)})", rows)
        named = [f"seen({each.position}, number, c{each.position}) AS {each.sql}" for each in frame.columns]
        everything = f"SELECT seen(-1, number, number) AS {ROW}, {', '.join(named)} FROM cells"
        self._db.execute(f"CREATE VIEW {WITH_TOTALS} AS {everything}")
        self._db.execute(f"CREATE VIEW {DATA} AS {everything} WHERE counts")

    def _seen(self, column: int, row: int, value: object) -> object:
        self._used[column].add(row)
        return value

    def run(self, query: str) -> Result | Failure:
        """Run one SELECT, within the limits on time and size."""
        self._used = defaultdict(set)
        self._deadline = time.monotonic() + SECONDS
        try:
            cursor = self._db.execute(query)
            rows = cursor.fetchmany(MAX_RESULT_ROWS + 1)
        except (sqlite3.Error, ValueError) as error:
            is_late = time.monotonic() > self._deadline
            return Failure("timeout", f"it ran for over {SECONDS} s") if is_late else Failure("bad_query", str(error))
        names = [column[0] for column in cursor.description or []]
        cursor.close()
        return Result(names, rows, dict(self._used))

    def row_numbers(self, source: str, condition: str) -> list[int]:
        """Return all the rows of `source` that meet a condition of our own writing."""
        self._deadline = time.monotonic() + SECONDS
        return [number for (number,) in self._db.execute(f"SELECT {ROW} FROM {source} WHERE {condition or 'true'}")]


def _authorise(action: int, _: str | None, name: str | None, *__: str | None) -> int:
    is_known_function = action == sqlite3.SQLITE_FUNCTION and (name or "").lower() in _FUNCTIONS
    return sqlite3.SQLITE_OK if action in _READING or is_known_function else sqlite3.SQLITE_DENY
