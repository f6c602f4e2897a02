"""Calculations without a model: a difference, growth rate, ratio or sum of two quoted figures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evidencekit.core.evidence import Evidence
from evidencekit.language.dates import is_year
from evidencekit.language.figures import figures_in
from evidencekit.language.names import names_in
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.domain.findings import Calculation


class _Operation(NamedTuple):
    name: str  # of its entry in the word lists, and in the catalogues
    code: str


class _Operand(NamedTuple):
    value: str
    unit: str | None
    evidence: int


_OPERATIONS = [  # the first whose wording matches is taken
    _Operation("growth", "(b - a) / a * 100"),
    _Operation("ratio", "a / b"),
    _Operation("change", "b - a"),
    _Operation("difference", "abs(a - b)"),
    _Operation("sum", "a + b"),
    _Operation("average", "(a + b) / 2"),
]
_WORDINGS = {operation: pattern(f"arithmetic.{operation.name}") for operation in _OPERATIONS}
_STATED = pattern("arithmetic.stated")
_PERIOD = pattern("arithmetic.period")
_PAIR = pattern("arithmetic.pair")
_AFTER_SIDE = pattern("arithmetic.after_side")
_SPAN = pattern("arithmetic.span")
_CLAUSE_BREAK = pattern("arithmetic.clause_break")
_CURRENCY = pattern("arithmetic.currency_name").pattern


def asks_for_arithmetic(question: str) -> bool:
    """Say whether a question wants something computed."""
    return _STATED.search(question) is not None or _operation(question) is not None


def propose(question: str, evidence: list[Evidence]) -> list[Calculation]:
    """Return one calculation, or none unless each of the question's two sides has one clearly best figure."""
    operation = _operation(question)
    if operation is None:
        return []
    for one, other in _sides(question, adds=operation.name in ("sum", "average")):
        if operation.name in ("growth", "change") and is_year(one) and is_year(other):
            one, other = sorted([one, other])
        a = _operand(question, one, other, evidence)
        b = _operand(question, other, one, evidence)
        if a and b and a.unit == b.unit:
            calculation = Calculation(
                label=f"{operation.name}|{one}|{other}",
                code=operation.code,
                inputs={"a": a.value, "b": b.value},
                sources={"a": a.evidence, "b": b.evidence},
                unit=_unit_of_result(operation, a.unit),
            )
            return [calculation]
    return []


def _operation(question: str) -> _Operation | None:
    return next((operation for operation, wording in _WORDINGS.items() if wording.search(question)), None)


def _unit_of_result(operation: _Operation, operands: str | None) -> str:
    if operation.name == "growth":
        return "%"
    if operation.name == "ratio" or operands == "%":
        return ""
    return operands or ""


def _sides(question: str, adds: bool) -> list[list[str]]:
    """Return the pairs that could be meant. A range, a third operand or a multiplier is beyond these rules."""
    periods = list(dict.fromkeys(_PERIOD.findall(question)))
    names = [name for name in names_in(question) if name not in periods]
    adds_more_than_two = adds and (len(names) > 2 or _SPAN.search(question))
    if adds_more_than_two or len(periods) > 2 or _states_a_quantity(question):
        return []
    options = [periods, names[-2:]]
    if pair := _PAIR.search(question.rstrip("?？")):
        options.append([_AFTER_SIDE.split(side)[0].strip() for side in pair.groups() if side])
    return [sides for sides in options if len(sides) == 2 and all(sides)]


def _states_a_quantity(question: str) -> bool:
    for number in figures_in(_PERIOD.sub(" ", question)).numbers:
        is_part_of_a_name = re.search(rf"[A-Z]\w* ?{number.value}", question)
        if not number.casual and not is_part_of_a_name:
            return True
    return False


def _operand(question: str, side: str, other: str, evidence: list[Evidence]) -> _Operand | None:
    """Return the figure that stands nearest to this side's words, unless another does equally well."""
    own = words(side) - words(other)
    rival = words(other) - words(side)
    topic = words(question) - own - rival
    known = {number.value for number in figures_in(question).numbers}
    scored: list[tuple[float, _Operand]] = []
    for item in evidence:
        for clause, scopes in _clauses(item):
            score = _closeness(scopes, own, rival, topic)
            if score is not None:
                scored += [(score, figure) for figure in _amounts(clause, item.id) if figure.value not in known]
    if not scored:
        return None
    best_score = max(score for score, _ in scored)
    best = [figure for score, figure in scored if score == best_score]
    if len({(figure.value, figure.unit) for figure in best}) > 1:
        return None
    return min(best, key=lambda figure: figure.evidence)


def _clauses(item: Evidence) -> Iterator[tuple[str, list[set[str]]]]:
    """Yield each clause with the words of ever wider scopes: its own, its sentence's, and its headings'."""
    headings = words(" ".join([item.title, *item.section]))
    for sentence in sentences(item.text):
        for clause in _CLAUSE_BREAK.split(sentence):
            yield clause, [words(clause), words(sentence), headings]


def _closeness(scopes: list[set[str]], own: set[str], rival: set[str], topic: set[str]) -> float | None:
    """Score a clause for one side; None if the narrowest scope that names a side names the other as much."""
    for distance, scope in enumerate(scopes):
        if scope & (own | rival):
            if len(scope & own) <= len(scope & rival):
                return None
            on_topic = sum(len(topic & each) / (1 + width) for width, each in enumerate(scopes))
            return on_topic - distance / 10
    return None


def _amounts(clause: str, evidence: int) -> Iterator[_Operand]:
    for number in figures_in(clause).numbers:
        if not (number.casual or number.is_version or is_year(number.written)):
            yield _Operand(number.value, number.unit or _currency_as_written(clause, number.written), evidence)


def _currency_as_written(clause: str, written: str) -> str | None:
    number = re.escape(written)
    found = re.search(rf"([$€£¥])\s?{number}|{number}\s?({_CURRENCY})", clause)
    return (found[1] or found[2]) if found else None
