"""Folders, keys, answers and feedback."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the tables."""
    op.create_table("roots", Column("path", Text, primary_key=True))
    op.create_table(
        "keys",
        Column("digest", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("per_minute", Integer),
        Column("created_at", Text, nullable=False),
        Column("revoked", Boolean, nullable=False),
    )
    op.create_table(
        "answers",
        Column("id", Text, primary_key=True),
        Column("cache_key", Text, index=True),
        Column("caller", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("answer", JSON, nullable=False),
    )
    op.create_table(
        "feedback",
        Column("answer_id", Text, ForeignKey("answers.id"), primary_key=True),
        Column("helpful", Boolean, nullable=False),
        Column("comment", Text, nullable=False),
    )
