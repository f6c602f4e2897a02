"""The tables as queries see them. The revisions in versions/ create them."""

from typing import Any

from sqlalchemy import JSON, Boolean, ColumnClause, TableClause, column, table

LARGEST_ID = 2**31 - 1


def _table(name: str, plain: str, *, json: str = "", boolean: str = "") -> TableClause:
    columns: list[ColumnClause[Any]] = [column(each) for each in plain.split()]
    columns += [column(each, JSON) for each in json.split()]
    columns += [column(each, Boolean) for each in boolean.split()]
    return table(name, *columns)


runs = _table("runs", "id question status decision cause created_at finished_at", json="request result")
events = _table("events", "id run_id at kind", json="data")
branches = _table("branches", "run_id key", json="found")
snapshots = _table("snapshots", "sha256 text")
citations = _table("citations", "sha256 run_id")
memory = _table("memory", "id run_id question terms found_at", json="evidence")
publications = _table("publications", "key at")

watches = _table(
    "watches",
    "id name created_at due_at checked_at version digest validators quiet failures problem",
    json="spec",
    boolean="paused",
)
baselines = _table("baselines", "watch_id body number", json="about conclusions habits")
captures = _table("captures", "watch_id number body", json="about")
readings = _table("readings", "id watch_id at label measure shown amount")
corrections = _table("corrections", "id watch_id shift item opinion at", json="changes")
shifts = _table("shifts", "id watch_id at outcome tokens", json="record")
inbox = _table("inbox", "id key at channel watch title body state run_id action", json="blocks", boolean="read urgent")
outbox = _table("outbox", "item_id target due_at attempts problem")
marks = _table("marks", "name value")
