"""Forgotten paths, collections and conversations."""

from alembic import op
from sqlalchemy import Column, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Add them. Which answer followed which was not stored, so each earlier one is a conversation of its own."""
    op.create_table("forgotten", Column("path", Text, primary_key=True))
    op.create_table("collections", Column("name", Text, primary_key=True), Column("path", Text, primary_key=True))
    op.add_column("answers", Column("conversation", Text))
    op.add_column("answers", Column("turn", Integer))  # it rises over all answers, and so orders them
    op.execute("UPDATE answers SET conversation = id, turn = rowid")
    op.create_index("answers_by_conversation", "answers", ["conversation"])
    op.create_index("answers_by_turn", "answers", ["turn"])
