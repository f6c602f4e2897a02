"""Runs, with their traces, snapshots, memory and publications."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "runs",
        Column("id", Text, primary_key=True),
        Column("question", Text, nullable=False),
        Column("status", Text, nullable=False, index=True),
        Column("request", JSON, nullable=False),
        Column("result", JSON),
        Column("decision", Text),
        Column("created_at", Text, nullable=False, index=True),
        Column("finished_at", Text),
    )
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("run_id", Text, ForeignKey("runs.id"), nullable=False, index=True),
        Column("at", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("data", JSON, nullable=False),
    )
    op.create_table(
        "branches",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("key", Text, primary_key=True),
        Column("found", JSON, nullable=False),
    )
    op.create_table("snapshots", Column("sha256", Text, primary_key=True), Column("text", Text, nullable=False))
    op.create_table(
        "citations",
        Column("sha256", Text, primary_key=True),
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
    )
    op.create_table(
        "memory",
        Column("id", Text, primary_key=True),
        Column("run_id", Text, ForeignKey("runs.id"), nullable=False),
        Column("question", Text, nullable=False),
        Column("terms", Text, nullable=False),
        Column("evidence", JSON, nullable=False),
        Column("found_at", Text, nullable=False, index=True),
    )
    op.create_table("publications", Column("key", Text, primary_key=True), Column("at", Text, nullable=False))
