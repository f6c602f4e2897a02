"""A watch's earlier versions, the values that it follows, and the user's corrections."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, Text, false

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Add the tables. A baseline that is already there becomes its watch's version 1."""
    op.add_column("baselines", Column("number", Integer, nullable=False, server_default="1"))
    op.add_column("baselines", Column("habits", JSON))
    op.add_column("inbox", Column("urgent", Boolean, nullable=False, server_default=false()))
    op.create_table(
        "captures",
        Column("watch_id", Text, ForeignKey("watches.id", ondelete="CASCADE"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("about", JSON, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_table(
        "readings",
        Column("id", Integer, primary_key=True),
        Column("watch_id", Text, ForeignKey("watches.id", ondelete="CASCADE"), nullable=False, index=True),
        *(Column(name, Text, nullable=False) for name in ("at", "label", "measure", "shown")),
        Column("amount", Float),
    )
    op.create_table(
        "corrections",
        Column("id", Integer, primary_key=True),
        Column("watch_id", Text, ForeignKey("watches.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("shift", Integer, nullable=False),
        Column("item", Integer, nullable=False),
        Column("opinion", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("changes", JSON, nullable=False),
    )
