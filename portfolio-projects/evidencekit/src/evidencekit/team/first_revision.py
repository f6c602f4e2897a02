"""The team's tables as they were first released. Both products' revisions call this, so it must never change."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Integer, Text, UniqueConstraint

# PostgreSQL's own names for constraints. SQLite's have none, and are given the same.
CONSTRAINT_NAMES = {"pk": "%(table_name)s_pkey", "uq": "%(table_name)s_%(column_0_name)s_key"}


def add_owner(*tables: str) -> None:
    """Give tables an owner. The rows that they hold already are the operator's."""
    for table in tables:
        op.add_column(table, Column("owner", Text, nullable=False, server_default=""))


def key_by_owner(table: str, *columns: str) -> None:
    """Put the owner first in a table's primary key."""
    with op.batch_alter_table(table, naming_convention=CONSTRAINT_NAMES) as batch:
        batch.drop_constraint(f"{table}_pkey", type_="primary")
        batch.create_primary_key(f"{table}_pkey", ["owner", *columns])


def _texts(names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names.split()]


def create_team_tables() -> None:
    """Create the tables."""
    op.create_table(
        "users",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("password_hash", Text),
        Column("subject", Text, unique=True),
        Column("daily_tokens", BigInteger),
        Column("disabled", Boolean, nullable=False),
        *_texts("role created_at"),
    )
    op.create_table(
        "credentials",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        Column("user_id", Text, ForeignKey("users.id"), nullable=False, index=True),
        Column("expires_at", Text),
        *_texts("kind label created_at"),
    )
    op.create_table("sign_in_tries", Column("id", Integer, primary_key=True), *_texts("name at"))
    op.create_table(
        "role_rights",
        Column("role", Text, primary_key=True),
        Column("folders", JSON, nullable=False),
        Column("hosts", JSON, nullable=False),
    )
    op.create_table(
        "shares",
        Column("id", Text, primary_key=True),
        Column("grantee", Text, nullable=False, index=True),
        *_texts("giver kind name title created_at"),
        UniqueConstraint("giver", "kind", "name", "grantee"),
    )
    op.create_table("audit_log", Column("id", Integer, primary_key=True), *_texts("at actor action subject"))
    op.create_table(
        "spending",
        Column("owner", Text, primary_key=True),
        Column("day", Text, primary_key=True),
        Column("tokens", BigInteger, nullable=False),
    )
