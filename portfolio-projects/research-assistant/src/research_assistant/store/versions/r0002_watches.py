"""Watches, their shifts, the inbox and its outbox."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "watches",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("spec", JSON, nullable=False),
        Column("paused", Boolean, nullable=False),
        Column("created_at", Text, nullable=False),
        Column("due_at", Text, nullable=False, index=True),
        Column("checked_at", Text),
        Column("version", Integer, nullable=False),
        Column("digest", Text, nullable=False),
        Column("validators", Text, nullable=False),
        Column("quiet", Integer, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("problem", Text, nullable=False),
    )
    op.create_table(
        "baselines",
        Column("watch_id", Text, ForeignKey("watches.id", ondelete="CASCADE"), primary_key=True),
        Column("about", JSON, nullable=False),
        Column("body", LargeBinary, nullable=False),
        Column("conclusions", JSON, nullable=False),
    )
    op.create_table(
        "shifts",
        Column("id", Integer, primary_key=True),
        Column("watch_id", Text, nullable=False, index=True),
        Column("at", Text, nullable=False, index=True),
        Column("outcome", Text, nullable=False),
        Column("tokens", Integer, nullable=False),
        Column("record", JSON, nullable=False),
    )
    op.create_table(
        "inbox",
        Column("id", Integer, primary_key=True),
        Column("key", Text, unique=True),
        Column("at", Text, nullable=False, index=True),
        *(
            Column(name, Text, nullable=False)
            for name in ("channel", "watch", "title", "body", "state", "run_id", "action")
        ),
        Column("read", Boolean, nullable=False),
    )
    op.create_table(
        "outbox",
        Column("item_id", Integer, ForeignKey("inbox.id"), primary_key=True),
        Column("target", Text, primary_key=True),
        Column("due_at", Text, nullable=False, index=True),
        Column("attempts", Integer, nullable=False),
        Column("problem", Text, nullable=False),
    )
    op.create_table("marks", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
