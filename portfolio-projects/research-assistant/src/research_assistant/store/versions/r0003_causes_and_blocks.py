"""Why a run crashed, and a message's body as data."""

from alembic import op
from sqlalchemy import JSON, Column, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Add two columns, which stay empty in older rows."""
    op.add_column("runs", Column("cause", Text))
    op.add_column("inbox", Column("blocks", JSON))
