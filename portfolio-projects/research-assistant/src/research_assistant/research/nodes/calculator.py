"""Computed numbers: code, run in the sandbox, on inputs that a source really gives."""

import ast
import re
from dataclasses import replace

from langgraph.runtime import Runtime

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.language.figures import figures_in
from research_assistant.domain.findings import Calculation, Notice
from research_assistant.research.context import Brief, RunContext
from research_assistant.research.engines.arithmetic import asks_for_arithmetic
from research_assistant.research.sandbox import Sandbox
from research_assistant.research.state import RunState

# Any other literal could smuggle an invented figure in as a "result".
_CONSTANTS = {0, 0.5, 1, 2, 3, 4, 7, 8, 10, 12, 24, 60, 100, 365, 1000, 1024, 3600, 10**4, 10**6, 10**8, 10**9}


async def calculator(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Run the calculations that the engine proposes, and keep those that hold."""
    run, dossier = runtime.context, state["dossier"]
    if dossier.calculations:
        return {"calculations": dossier.calculations}
    if run.request.supplied or not dossier.answering or not asks_for_arithmetic(run.request.question):
        return {"calculations": []}
    done = []
    for proposal in await run.engine.calculate(Brief(run.request, dossier)):
        outcome = await run_calculation(proposal, dossier.numbered, run)
        if isinstance(outcome, Failure):
            await run.journal.degraded(Notice("calculation", reason=outcome.reason))
        else:
            done.append(outcome)
    return {"calculations": done, "steps": 1}


async def run_calculation(
    proposal: Calculation, evidence: dict[int, Evidence], run: RunContext
) -> Calculation | Failure:
    """Run one calculation, if its inputs are in the evidence, and record how that went."""
    outcome = await _run(proposal, evidence, run.sandbox, run.request.question)
    if isinstance(outcome, Failure):
        await run.journal.note("calculation", code=proposal.code, failure=str(outcome))
    else:
        await run.journal.note("calculation", code=outcome.code, result=outcome.result)
    return outcome


async def _run(
    proposal: Calculation, evidence: dict[int, Evidence], sandbox: Sandbox, question: str
) -> Calculation | Failure:
    values: dict[str, float] = {}
    for name, written in proposal.inputs.items():
        value = _quoted_value(written, evidence.get(proposal.sources[name]))
        if value is None or not name.isidentifier():
            return Failure("code_ungrounded", f"its input {written} is not in the source that it names")
        values[name] = value
    result = await sandbox.evaluate(proposal.code, values)
    if isinstance(result, Failure):
        return result
    with_other_inputs = await sandbox.evaluate(proposal.code, _disturbed(values))
    ignores_inputs = with_other_inputs == result
    if ignores_inputs or _has_own_figures(proposal.code, question):
        return Failure("code_ungrounded", "its result does not come from the quoted inputs alone")
    grounds = "\n".join([question, *(evidence[number].grounds for number in proposal.evidence)])
    label_invents = figures_in(proposal.label).missing_from(figures_in(grounds))
    return replace(
        proposal,
        label="" if label_invents else proposal.label,
        inputs={name: f"{value:.15g}" for name, value in values.items()},
        result=_rounded(result),
    )


def _quoted_value(written: str, source: Evidence | None) -> float | None:
    """Return an input's value, with the sign that its source gives it; None if the source does not hold it."""
    numbers = figures_in(written).numbers
    if source is None or len(numbers) != 1:
        return None
    (number,) = numbers
    if number.is_version or not figures_in(source.grounds).holds(number):
        return None
    is_negative = re.search(rf"(?<![\w.])[-−]{re.escape(number.written)}(?!\d)", source.text)
    return -float(number.value) if is_negative else float(number.value)


def _disturbed(values: dict[str, float]) -> dict[str, float]:
    """Change each input in a different way. Code that really uses them then gives another result."""
    return {name: value * (1.37 + position) + 1 for position, (name, value) in enumerate(values.items())}


def _has_own_figures(code: str, question: str) -> bool:
    asked = {float(number.value) for number in figures_in(question).numbers if not number.is_version}
    unexplained = _literals(code) - _CONSTANTS - asked
    return bool(unexplained)


def _rounded(result: float) -> str:
    if abs(result) < 0.1:
        return f"{result:.3g}"
    return f"{result:.2f}".rstrip("0").rstrip(".")


def _literals(code: str) -> set[object]:
    try:
        return {node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)}
    except (SyntaxError, ValueError, RecursionError):
        return {code}
