"""A plan as SQL. It is shown with the answer, so it is written as a person would write it."""

from evidencekit.answering.tables.engine import DATA, WITH_TOTALS
from evidencekit.answering.tables.frame import ROW, Column
from evidencekit.answering.tables.plans import Plan

_FUNCTIONS = {"sum": "sum", "average": "avg", "median": "median", "max": "max", "min": "min"}


def source_of(plan: Plan) -> str:
    """Return the view that a plan reads."""
    return WITH_TOTALS if plan.with_totals else DATA


def condition_of(plan: Plan) -> str:
    """Return what a row must meet to take part, or ""."""
    conditions = [each.sql for each in plan.filters]
    if plan.sides and plan.comparison != "share":
        conditions.append(f"({' OR '.join(side.sql for side in plan.sides)})")
    return " AND ".join(conditions)


def ranks_rows(plan: Plan) -> bool:
    """Say whether the answer is the rows that rank first, and no aggregate."""
    return plan.operation in ("max", "min") and not plan.group and not plan.comparison


def query_of(plan: Plan) -> str:
    """Write the one query that computes a plan."""
    conditions = [condition_of(plan)]
    if ranks_rows(plan):
        conditions.append(f"{plan.targets[0].sql} IS NOT NULL")
    if plan.group:
        conditions.append(f"{plan.group.column.sql} IS NOT NULL")
    where = " AND ".join(filter(None, conditions))
    rows = f"FROM {source_of(plan)}" + (f" WHERE {where}" if where else "")
    if plan.comparison:
        return f"SELECT {', '.join(_compared(plan))} {rows}"
    if plan.operation == "lookup":
        return f"SELECT {', '.join(column.sql for column in plan.targets)} {rows}"
    direction = "ASC" if "min" in (plan.order, plan.operation) else "DESC"
    if ranks_rows(plan):
        shown = ", ".join(column.sql for column in dict.fromkeys([*plan.targets, *plan.shown]))
        return f"SELECT {ROW}, {shown} {rows} ORDER BY {plan.targets[0].sql} {direction}"
    figures = ", ".join(_figure(plan, column) for column in plan.targets) or _figure(plan, None)
    if plan.group is None:
        return f"SELECT {figures} {rows}"
    order = f"2 {direction} NULLS LAST" if plan.order else "1"
    return f"SELECT {plan.group.sql}, {figures} {rows} GROUP BY 1 ORDER BY {order}"


def _figure(plan: Plan, column: Column | None) -> str:
    if column is None:
        return "count(*)"
    if plan.operation == "distinct":
        return f"count(DISTINCT {column.sql})"
    return f"{_FUNCTIONS[plan.operation]}({column.sql})"


def _compared(plan: Plan) -> list[str]:
    """Return the two figures that are compared."""
    if plan.comparison == "range":
        return [f"max({plan.targets[0].sql})", f"min({plan.targets[0].sql})"]
    if not plan.sides:
        return [_figure(plan, column) for column in plan.targets]
    figure = _figure(plan, next(iter(plan.targets), None))
    parts = [f"{figure} FILTER (WHERE {side.sql})" for side in plan.sides]
    return [*parts, figure] if plan.comparison == "share" else parts
