"""Accounts, an owner for every row, and what several machines and very many runs need."""

from alembic import op
from sqlalchemy import JSON, Column, Integer, LargeBinary, Text, column, func, insert, select, table, update

from evidencekit.team.first_revision import CONSTRAINT_NAMES, add_owner, create_team_tables, key_by_owner
from research_assistant.store.run_search import search_words

revision = "0005"
down_revision = "0004"

_OWNED = (
    "runs events branches snapshots citations memory publications "
    "watches baselines captures readings corrections shifts inbox outbox marks"
)
_INDEXES = {
    "runs_in_order": ("runs", "owner created_at number"),
    "runs_by_status": ("runs", "owner status"),
    "runs_by_number": ("runs", "owner number"),
    "runs_by_ticket": ("runs", "ticket"),
    "events_by_day": ("events", "owner kind at"),
    "citations_by_run": ("citations", "run_id"),
    "inbox_by_day": ("inbox", "owner at"),
    "shifts_by_day": ("shifts", "owner at"),
}
_POSTGRES_SEARCH = (
    "ALTER TABLE run_words ADD search tsvector"
    " GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED",
    "CREATE INDEX run_words_search ON run_words USING gin (search) WITH (fastupdate = off)",
)
_ADD = "INSERT INTO run_words_search (rowid, words) VALUES (new.id, new.words);"
_REMOVE = "INSERT INTO run_words_search (run_words_search, rowid, words) VALUES ('delete', old.id, old.words);"
_SQLITE_SEARCH = (
    "CREATE VIRTUAL TABLE run_words_search USING"
    " fts5 (words, content=run_words, content_rowid=id, detail=none, tokenize=ascii)",
    f"CREATE TRIGGER run_words_added AFTER INSERT ON run_words BEGIN {_ADD} END",
    f"CREATE TRIGGER run_words_changed AFTER UPDATE ON run_words BEGIN {_REMOVE} {_ADD} END",
)


def upgrade() -> None:
    """Add them. All that is there already becomes the operator's."""
    is_postgres = op.get_bind().dialect.name == "postgresql"
    create_team_tables()
    add_owner(*_OWNED.split())
    _make_names_ones_own()
    op.add_column("runs", Column("number", Integer))  # its row of run_words
    op.add_column("runs", Column("ticket", Integer))  # its place in the workers' queue, while it has one
    op.add_column("runs", Column("progress", JSON))
    op.create_table(
        "pictures",
        Column("owner", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("png", LargeBinary, nullable=False),
    )
    op.create_table(
        "run_words",
        Column("id", Integer, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("words", Text, nullable=False),
    )
    for statement in _POSTGRES_SEARCH if is_postgres else _SQLITE_SEARCH:
        op.execute(statement)
    for name, (indexed, columns) in _INDEXES.items():
        op.create_index(name, indexed, columns.split())
    _index_earlier_runs()
    if is_postgres:
        _create_queue()


def _make_names_ones_own() -> None:
    for name, key in (("snapshots", "sha256"), ("memory", "id"), ("marks", "name")):
        key_by_owner(name, key)
    for name, key in (("watches", "name"), ("inbox", "key")):
        with op.batch_alter_table(name, naming_convention=CONSTRAINT_NAMES) as batch:
            batch.drop_constraint(f"{name}_{key}_key", type_="unique")
            batch.create_unique_constraint(f"{name}_{key}_key", ["owner", key])


def _index_earlier_runs() -> None:
    db = op.get_bind()
    runs = table("runs", *map(column, ("id", "question", "created_at", "number")), column("result", JSON))
    events = table("events", column("id"), column("run_id"))
    run_words = table("run_words", column("id"), column("owner"), column("words"))
    started = select(func.min(events.c.id)).where(events.c.run_id == runs.c.id).scalar_subquery()
    in_order = db.scalars(select(runs.c.id).order_by(runs.c.created_at, started)).all()
    for number, run_id in enumerate(in_order, 1):
        question, result = db.execute(select(runs.c.question, runs.c.result).where(runs.c.id == run_id)).one()
        words = search_words(f"{question} {result['markdown'] if result else ''}")
        db.execute(insert(run_words).values(id=number, owner="", words=" ".join(words)))
        db.execute(update(runs).where(runs.c.id == run_id).values(number=number))


def _create_queue() -> None:
    from procrastinate.schema import SchemaManager

    op.get_bind().connection.cursor().execute(SchemaManager.get_schema())
