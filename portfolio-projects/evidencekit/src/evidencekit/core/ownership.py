"""The one place where ownership is enforced: every statement on an owned table is confined to one owner's rows.

A repository writes `select(runs)`, and the database is sent

    SELECT ... FROM (SELECT * FROM runs WHERE owner = :acting_owner) AS runs

An insert is given the owner, and an update or a delete gains the same condition. So no query can forget it.
"""

from contextvars import ContextVar
from typing import Any

from sqlalchemy import JSON, Boolean, ColumnClause, Delete, Insert, TableClause, Text, Update, bindparam, column
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

OPERATOR = ""  # owns what is done from the command line, with SERVER_TOKEN, or on a server that has no accounts

_acting: ContextVar[str] = ContextVar("acting", default=OPERATOR)
_ACTING_OWNER: Any = bindparam("acting_owner", callable_=_acting.get, type_=Text)


class OwnedTable(TableClause):
    """A table each of whose rows belongs to someone."""

    inherit_cache = True


def _columns(plain: str, json: str, boolean: str) -> list[ColumnClause[Any]]:
    columns: list[ColumnClause[Any]] = [column(name) for name in plain.split()]
    columns += [column(name, JSON(none_as_null=True)) for name in json.split()]
    columns += [column(name, Boolean) for name in boolean.split()]
    return columns


def common_table(name: str, plain: str, *, json: str = "", boolean: str = "") -> TableClause:
    """Describe a table that belongs to nobody. Its columns are named in three strings, by their types."""
    return TableClause(name, *_columns(plain, json, boolean))


def owned_table(name: str, plain: str, *, json: str = "", boolean: str = "") -> TableClause:
    """Describe a table that also has an `owner` column."""
    return OwnedTable(name, *_columns(f"{plain} owner", json, boolean))


def fields_of(row: Any) -> dict[str, Any]:
    """Return a row of an owned table, without its owner."""
    return {name: value for name, value in row._asdict().items() if name != "owner"}


def across_owners(table: TableClause) -> TableClause:
    """Return a table with everyone's rows. It is for the scheduler, the metrics and backups: never for a caller."""
    return TableClause(table.name, *(column(each.name, each.type) for each in table.c))


@compiles(OwnedTable)
def _only_the_owners_rows(table: OwnedTable, compiler: SQLCompiler, **options: Any) -> str:
    name: str = compiler.visit_table(table, **options)  # type: ignore[no-untyped-call]
    is_read = options.get("asfrom") and not options.get("iscrud")
    if not is_read:
        return name
    rows = f"(SELECT * FROM {name} WHERE owner = {compiler.process(_ACTING_OWNER, **options)})"
    alias = options.get("enclosing_alias")
    is_aliased = alias is not None and alias.element is table
    return rows if is_aliased else f"{rows} AS {name}"


def confine(connection: Any, statement: Any, many: Any, one: Any, options: Any) -> tuple[Any, Any, Any]:
    """Hold a statement to the owner that its options name. SQLAlchemy calls this before it runs each one."""
    owner = options.get("owner", OPERATOR)
    _acting.set(owner)
    table = getattr(statement, "table", None)
    if isinstance(table, OwnedTable):
        if isinstance(statement, Update | Delete):
            statement = statement.where(table.c.owner == _ACTING_OWNER)
        elif isinstance(statement, Insert) and statement.select is None:  # rows that are copied bring their owner
            statement = statement.values(owner=owner)
    return statement, many, one
