"""Run a plan, and say what came of it."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from evidencekit.answering.tables.engine import Engine
from evidencekit.answering.tables.frame import Column, Frame
from evidencekit.answering.tables.phrasing import MOST_LISTED, Phraser
from evidencekit.answering.tables.plans import Filter, NotComputable, Plan, Unclear
from evidencekit.answering.tables.queries import condition_of, query_of, ranks_rows, source_of
from evidencekit.answering.tables.wording import cue
from evidencekit.core.outcomes import Failure
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language

_CATEGORY = 2  # rows for each of a column's values, on average; with fewer, it names the rows


@dataclass
class Outcome:
    """What was computed on one table."""

    what: str
    result: str
    query: str
    rows: list[int]  # that took part
    cited: list[int]  # those of them that the result rests on
    columns: list[Column]  # whose cells were computed with, or looked up
    warnings: list[str] = field(default_factory=list)
    is_lookup: bool = False
    is_amount: bool = True  # so that the units in the table's title apply to it


def outcome_of(plan: Plan, frame: Frame, engine: Engine, language: Language) -> Outcome:
    """Compute a plan. Raises `Unclear`, or `NotComputable` if no row has what it needs."""
    rows = engine.row_numbers(source_of(plan), condition_of(plan))
    if not rows and plan.operation != "count":
        raise NotComputable
    if len(rows) == 1 and plan.operation == "sum" and len(plan.targets) == 1 and not (plan.group or plan.comparison):
        plan = replace(plan, operation="lookup")
    if plan.may_mean_a_row:
        return _either_way(plan, frame, engine, language)
    for column in plan.targets:
        if column.numbers:
            column.numbers.settle_units(rows)
    phraser = Phraser(plan, frame, language, is_of_one_row=len(rows) == 1)
    query = query_of(plan)
    result = engine.run(query)
    if isinstance(result, Failure) or not result.rows:
        raise NotComputable
    outcome = Outcome(phraser.what(), "", query, rows, rows, plan.targets, is_lookup=plan.operation == "lookup")
    is_relative = plan.comparison in ("growth", "share", "ratio") or plan.operation in ("count", "distinct")
    outcome.is_amount = not is_relative and all(
        _is_amount(each) and not cue("own_unit").search(each.name) for each in plan.targets
    )
    _fill_in(outcome, phraser, result.rows, engine)
    if not outcome.result:
        raise NotComputable
    compared = [each.field.column for each in plan.filters if each.field.column.numbers]
    outcome.warnings = [] if outcome.is_lookup else cautions(frame, [*plan.targets, *compared], rows, language)
    outcome.warnings += _other_readings(phraser, rows, result.rows[0])
    return outcome


def _other_readings(phraser: Phraser, rows: list[int], figures: tuple[Any, ...]) -> list[str]:
    plan, frame = phraser.plan, phraser.frame
    if plan.operation == "count" and frame.headings and not plan.filters:
        return [
            phraser.say("headings", count=len(frame.headings), example=frame.table.rows[min(frame.headings)].cells[0])
        ]
    if plan.operation == "distinct" and plan.filters and not plan.group and figures[0] != len(rows):
        return [phraser.say("or_else", what=phraser.say("count"), result=len(rows))]
    if plan.operation == "sum" and plan.sides and len(rows) > len(plan.sides) and not _adds_up(plan.targets[0]):
        return [phraser.say("summed", column=plan.targets[0].name)]
    return []


def _is_amount(column: Column) -> bool:
    return column.is_measure and column.numbers is not None and column.numbers.after != "%"


def _adds_up(column: Column) -> bool:
    return _is_amount(column) and not cue("level").search(column.name)


def _fill_in(outcome: Outcome, phraser: Phraser, results: list[tuple[Any, ...]], engine: Engine) -> None:
    plan = phraser.plan
    if plan.operation == "lookup":
        _look_up(outcome, phraser, results)
    elif ranks_rows(plan):
        outcome.cited = [row[0] for row in _leaders(results, plan)]
        outcome.result = phraser.cells(outcome.cited, plan.targets, plan.shown)
    elif plan.group:
        _by_group(outcome, phraser, results, engine)
    elif plan.comparison:
        outcome.result = phraser.compared(results[0]) or ""
    elif results[0][0] is not None:
        outcome.result = phraser.figures(results[0])


def _look_up(outcome: Outcome, phraser: Phraser, results: list[tuple[Any, ...]]) -> None:
    targets = phraser.plan.targets
    if len(outcome.rows) > MOST_LISTED and targets[0].is_measure:
        raise Unclear("which_operation", (targets[0].name,))
    is_several = len(outcome.rows) > 1 and targets[0].is_measure
    if any(column.shown[row] for column in targets for row in outcome.rows):
        outcome.result = phraser.cells(outcome.rows, targets, [phraser.frame.label(outcome.rows)] if is_several else [])
    if is_several and len(targets) == 1 and _adds_up(targets[0]) and outcome.result:
        total = sum(Decimal(repr(value)) for (value,) in results if value is not None)
        outcome.result += phraser.say("together", total=targets[0].written(float(total)))


def _leaders(ranked: list[tuple[Any, ...]], plan: Plan) -> list[tuple[Any, ...]]:
    """Return the first rows, and those that tie with the last of them."""
    if plan.place > len(ranked):
        raise NotComputable
    if plan.place > 1:
        return [row for row in ranked if row[1] == ranked[plan.place - 1][1]]
    last = ranked[: plan.limit][-1][1]
    return [row for at, row in enumerate(ranked) if at < plan.limit or row[1] == last]


def _by_group(outcome: Outcome, phraser: Phraser, groups: list[tuple[Any, ...]], engine: Engine) -> None:
    plan = phraser.plan
    if plan.order and plan.group:
        groups = _leaders(groups, plan)
        winners = Filter(plan.group, "=", [name for name, *_ in groups[:MOST_LISTED]])
        condition = condition_of(replace(plan, filters=[*plan.filters, winners]))
        outcome.cited = engine.row_numbers(source_of(plan), condition)
    outcome.result = phraser.groups(groups)


def _either_way(plan: Plan, frame: Frame, engine: Engine, language: Language) -> Outcome:
    """Compute "which is highest" by each group's sum and by single rows, and say so if they name different ones."""
    assert plan.group is not None
    column = plan.group.column
    by_row = replace(plan, operation="max" if plan.order == "max" else "min", group=None, shown=[column])
    summed, single = (
        outcome_of(replace(each, may_mean_a_row=False), frame, engine, language) for each in (plan, by_row)
    )
    names = {column.shown[row] for row in summed.rows}
    is_category = bool(plan.group.part) or len(summed.rows) >= _CATEGORY * len(names) or len(names) <= MOST_LISTED
    chosen, other = (summed, single) if is_category and _adds_up(plan.targets[0]) else (single, summed)
    if len(names) == len(summed.rows) and not plan.group.part:
        return single
    if not set(single.cited) <= set(summed.cited):
        chosen.warnings.append(translate("table.or_else", language, what=other.what, result=other.result))
    return chosen


def cautions(frame: Frame, columns: list[Column], rows: list[int], language: Language) -> list[str]:
    """Say what could make a calculation on these cells wrong."""
    found = []
    for column in dict.fromkeys(columns):
        if column.numbers is None:
            continue
        if unread := frame.unread(column, rows):
            example = column.shown[unread[0]]
            found.append(translate("table.unread", language, count=len(unread), column=column.name, example=example))
        column.numbers.settle_units(rows)
        if (total := frame.hidden_total(column, rows)) is not None and column.is_measure:
            found.append(translate("table.hidden_total", language, row=" ".join(frame.table.rows[total].cells[:2])))
        if column.numbers.units:
            found.append(translate("table.units", language, column=column.name, units=", ".join(column.numbers.units)))
        if column.numbers.doubt:
            found.append(translate("table.decimal", language, example=column.numbers.doubt))
    for row in sorted(set(frame.doubtful_totals) & set(rows))[:1]:
        found.append(translate("table.counted_total", language, row=" ".join(frame.table.rows[row].cells[:2])))
    return found
