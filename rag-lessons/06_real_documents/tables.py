"""A total is in no row, so no search can find it. The model says what to compute, and code computes it."""

import json

from coursekit.mock import Model
from rag_lessons.kit.text import unfenced

Table = list[dict[str, str]]

INSTRUCTIONS = """You turn a question into a query over a table. Reply with JSON and nothing else:
{"where": {"column": "value"}, "sum": "column"}. Leave "sum" out to count the rows."""

_LISTED_VALUES = 12  # a column with more is described by examples


class QueryError(Exception):
    """The query names something that the table does not have."""


def described(table: Table) -> dict[str, list[str]]:
    """The model sees each column and some of its values, however many rows there are."""
    return {column: list(dict.fromkeys(row[column] for row in table))[:_LISTED_VALUES] for column in table[0]}


def computed(table: Table, where: dict[str, str], summed: str | None) -> tuple[int, int]:
    """Return the result, and how many rows it rests on."""
    for column, value in where.items():
        if not any(row.get(column) == value for row in table):
            raise QueryError(f"no row has {column} = {value}")  # or a misspelling would be reported as zero
    chosen = [row for row in table if all(row[column] == value for column, value in where.items())]
    if summed is None:
        return len(chosen), len(chosen)
    if not all(row.get(summed, "").isdecimal() for row in chosen):
        raise QueryError(f"{summed} is not a column of whole numbers")
    return sum(int(row[summed]) for row in chosen), len(chosen)


def answer_from(table: Table, question: str, model: Model) -> tuple[int, int, str]:
    """Return the result, how many rows it rests on, and the query, which the user should see."""
    request = json.dumps({"columns": described(table), "question": question})
    reply = model.chat([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": request}])
    try:
        query = json.loads(unfenced(reply["content"]))
        result, rows = computed(table, dict(query["where"]), query.get("sum"))
    except (ValueError, KeyError, TypeError) as error:
        raise QueryError(f"the reply is not a query: {reply['content'][:80]}") from error
    return result, rows, json.dumps(query)
