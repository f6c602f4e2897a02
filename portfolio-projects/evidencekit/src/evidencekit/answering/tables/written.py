"""With a model: it writes the query. It never sees the result, so the figure is always the engine's."""

import asyncio
import math

from pydantic import BaseModel

from evidencekit.answering.tables.citing import FoundTable
from evidencekit.answering.tables.computing import Outcome, cautions
from evidencekit.answering.tables.engine import DATA, WITH_TOTALS, Engine, Result
from evidencekit.answering.tables.frame import ROW, Column, plain_number
from evidencekit.answering.tables.phrasing import MOST_LISTED
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, one_line
from evidencekit.language.figures import figures_in
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language, language_of
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence, within

_TRIES = 2
_EXAMPLES = 12  # of a column's values
_LONGEST = 300  # characters of a cell in the answer, and of the model's own words
_PLACES = 6
_HARMLESS = {*map(str, range(32)), "60", "100", "365", "1000", "10000", "1000000"}  # positions, months and units
_TASK = (
    f"You turn a question into one read-only SQLite SELECT on one of the tables. Whichever you choose is named {DATA}; "
    f"its totals rows are only in {WITH_TOTALS}. Put column names in double quotes, count rows with count({ROW}), and "
    "name each result column in the question's language. Dates are text such as 2024-03-31, and 12% is the number 12. "
    'Reply with JSON: {"table": 1, "sql": "SELECT ...", "ask": ""}. If the question could mean several columns, leave '
    f'"sql" empty and put a question for the user in "ask". If no table answers it, leave both empty. {DATA_RULE}'
)


class _Reply(BaseModel):
    table: int = 1
    sql: str = ""
    ask: str = ""


async def write_query(
    question: str, tables: list[FoundTable], client: ModelClient
) -> tuple[FoundTable, Outcome] | str | Failure | None:
    """Return what the model's query computed, or its question back; None if it finds that no table answers."""
    described = await asyncio.to_thread(lambda: [_described(each, question) for each in tables])
    feedback = ""

    def prompt(room: int) -> list[Message]:
        sources = [within(fence(number, text), room // len(tables)) for number, text in enumerate(described, 1)]
        asked = "\n".join([*sources, f"{feedback}Question: {question}"])
        return [{"role": "system", "content": _TASK}, {"role": "user", "content": asked}]

    outcome: Outcome | Failure = Failure("bad_query", "it named no table")
    for _ in range(_TRIES):
        reply = await client.json("table", prompt, _Reply, strong=True)
        if isinstance(reply, Failure):
            return reply
        if not reply.sql.strip():
            return clip(one_line(reply.ask), _LONGEST) or None
        if 1 <= reply.table <= len(tables):
            outcome = await asyncio.to_thread(_run, reply.sql, tables[reply.table - 1], question)
        if isinstance(outcome, Outcome):
            return tables[reply.table - 1], outcome
        feedback = f"Your last query failed ({outcome}): {clip(reply.sql, 500)}\n"
    return outcome if isinstance(outcome, Failure) else None


def _described(found: FoundTable, question: str) -> str:
    frame = found.frame
    lines = [f"{found.name}; {len(frame.data)} rows, and {len(frame.totals)} of totals"]
    for column in frame.columns:
        kind = "number" if column.numbers else "date" if column.dates else "text"
        values = [_written(value) for value in dict.fromkeys(column.values) if value is not None]
        asked = [value for value in values if column.is_text and len(value) > 1 and value.lower() in question.lower()]
        examples = list(dict.fromkeys([*asked, *values]))[: _EXAMPLES if column.is_text else 3]
        unit = f" in {column.written(1)}" if column.numbers and column.written(1) != "1" else ""
        lines.append(f"{column.sql} ({kind}{unit}): {' | '.join(clip(value, 40) for value in examples)}")
    return "\n".join(lines)


def _run(query: str, found: FoundTable, question: str) -> Outcome | Failure:
    frame = found.frame
    with Engine(frame) as engine:
        result = engine.run(query)
    if isinstance(result, Failure):
        return result
    if not result.used:
        return Failure("bad_query", f"it reads no cell of the table; count rows with count({ROW})")
    if not any(value is not None for row in result.rows for value in row):
        return Failure("bad_query", "it gives nothing; compare its conditions with the values shown")
    language = language_of(question)
    columns = [frame.columns[position] for position in sorted(result.used) if position >= 0]
    fewest = min(result.used.values(), key=len)  # a condition reads every row, and a result only those that meet it
    rows = sorted(fewest)
    outcome = Outcome("", _listed(result, language), one_line(query), rows, _holding(result, rows, columns), columns)
    outcome.warnings = cautions(frame, columns, rows, language)
    for column in (column for column in columns if column.dates and column.dates.doubt):
        outcome.warnings.append(translate("table.month_first", language, column=column.name))
    names = " ".join(column.name for column in frame.columns)
    known = {number.value for number in figures_in(f"{question} {names}").numbers} | _HARMLESS
    outside_quotes = " ".join(query.split("'")[::2])
    own = [each.written for each in figures_in(outside_quotes).numbers if each.value.removesuffix(".0") not in known]
    if own:
        outcome.warnings.append(translate("table.own_figures", language, figures=", ".join(own)))
    return outcome


def _written(value: object) -> str:
    if isinstance(value, int | float) and math.isfinite(value):
        return plain_number(value, _PLACES)
    return clip(one_line(str(value)), _LONGEST)


def _listed(result: Result, language: Language) -> str:
    names = [clip(one_line(name), 60) for name in result.names]
    lines = []
    for row in result.rows[:MOST_LISTED]:
        named = [(name, value) for name, value in zip(names, row, strict=True) if name != ROW and value is not None]
        lines.append(", ".join(f"{name}: {_written(value)}" for name, value in named))
    if len(result.rows) > MOST_LISTED:
        lines.append(translate("table.more", language))
    return "; ".join(lines)


def _holding(result: Result, rows: list[int], columns: list[Column]) -> list[int]:
    """Of the rows that were read, keep those that hold a name which the result gives."""
    names = {value for row in result.rows for value in row if isinstance(value, str)}
    return [row for row in rows if any(column.values[row] in names for column in columns)] or rows
