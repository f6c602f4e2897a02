"""The mock that writes a table's queries.

Rule: each listed value that the question mentions becomes a condition. If the question opens with
"How many X" and X is a column, that column is summed; otherwise rows are counted.
"""

import json

from coursekit.mock import MockModel, Prompt


def write_query(prompt: Prompt) -> str | None:
    if not prompt.last.startswith('{"columns"'):
        return None
    asked = json.loads(prompt.last)
    words = asked["question"].rstrip("?").split()
    where = {column: value for column, values in asked["columns"].items() for value in values if value in words}
    query: dict[str, object] = {"where": where}
    for column in asked["columns"]:
        if asked["question"].startswith(f"How many {column} "):
            query["sum"] = column
    return json.dumps(query)


def query_model() -> MockModel:
    return MockModel(write_query)
