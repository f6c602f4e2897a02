"""The tables as queries see them. The revisions in versions/ create them."""

from pathlib import Path

from sqlalchemy import JSON, column, table

from evidencekit.core.database import Database
from evidencekit.core.sqlite import SqliteDatabase

runs = table(
    "runs",
    *map(column, ("id", "question", "status", "decision", "created_at", "finished_at")),
    column("request", JSON),
    column("result", JSON),
)
events = table("events", *map(column, ("id", "run_id", "at", "kind")), column("data", JSON))
branches = table("branches", column("run_id"), column("key"), column("found", JSON))
snapshots = table("snapshots", column("sha256"), column("text"))
citations = table("citations", column("sha256"), column("run_id"))
memory = table("memory", *map(column, ("id", "run_id", "question", "terms", "found_at")), column("evidence", JSON))
publications = table("publications", column("key"), column("at"))


def open_database(home: Path) -> Database:
    return SqliteDatabase(home / "research.sqlite", Path(__file__).parent / "versions")
