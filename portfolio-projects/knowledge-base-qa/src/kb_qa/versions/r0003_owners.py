"""Accounts, owners, unfinished ingests and, in PostgreSQL, all that several servers must share."""

from alembic import op
from sqlalchemy import Boolean, Column, ForeignKey, Integer, LargeBinary, Text

from evidencekit.team.first_revision import add_owner, create_team_tables, key_by_owner

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Add them. All that is there already becomes the operator's."""
    create_team_tables()
    add_owner("answers", "feedback", "collections")
    key_by_owner("collections", "name", "path")
    op.create_index("answers_by_owner", "answers", ["owner", "turn"])
    op.create_table("unfinished", Column("path", Text, primary_key=True))
    if op.get_bind().dialect.name == "postgresql":
        _create_shared_tables()


def _create_shared_tables() -> None:
    from pgvector.sqlalchemy import VECTOR

    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.create_table("facts", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
    op.create_table("files", Column("path", Text, primary_key=True), Column("data", LargeBinary, nullable=False))
    op.create_table(
        "documents",
        Column("key", Text, primary_key=True),
        Column("revision", Text, nullable=False),
        Column("packed", LargeBinary, nullable=False),
    )
    op.create_table(
        "vectors",
        Column("key", Text, ForeignKey("documents.key", ondelete="CASCADE"), primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("identity", Text, nullable=False),
        Column("is_done", Boolean, nullable=False, index=True),
        Column("embedding", VECTOR()),
    )
