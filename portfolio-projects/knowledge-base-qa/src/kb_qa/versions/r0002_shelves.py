"""Uploads, forgotten paths, collections and conversations."""

from pathlib import Path

from alembic import op
from sqlalchemy import Column, Integer, Text, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Add them. Which answer followed which was not stored, so each earlier one is a conversation of its own."""
    op.create_table("forgotten", Column("path", Text, primary_key=True))
    op.create_table("collections", Column("name", Text, primary_key=True), Column("path", Text, primary_key=True))
    op.add_column("answers", Column("conversation", Text))
    op.add_column("answers", Column("turn", Integer))  # it rises over all answers, and so orders them
    op.create_index("answers_by_conversation", "answers", ["conversation"])
    op.create_index("answers_by_turn", "answers", ["turn"])
    uploads = op.create_table("uploads", Column("path", Text, primary_key=True), Column("name", Text))
    if op.get_bind().dialect.name != "sqlite":  # nothing else was released with revision 0001
        return
    op.execute("UPDATE answers SET conversation = id, turn = rowid")
    op.bulk_insert(uploads, [{"path": str(path)} for path in _earlier_uploads()])  # their given names were not kept


def _earlier_uploads() -> list[Path]:
    db = op.get_bind()
    folder = Path(db.execute(text("PRAGMA database_list")).all()[0].file).resolve().parent / "uploads"
    was_used = db.scalar(text("SELECT count(*) FROM roots WHERE path = :path"), {"path": str(folder)})
    return sorted(path for path in folder.glob("*") if path.is_file()) if was_used else []
