"""Computed numbers: code, run in the sandbox, on inputs that a source really gives."""

import ast
import re
from dataclasses import replace

from langgraph.runtime import Runtime

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.language.figures import figures_in
from research_assistant.records import Calculation, Notice
from research_assistant.reliability.sandbox import Sandbox
from research_assistant.research.context import Brief, RunContext
from research_assistant.research.engines.arithmetic import asks_for_arithmetic
from research_assistant.research.state import RunState

# Any other literal could smuggle an invented figure in as a "result".
_CONSTANTS = {0, 0.5, 1, 2, 3, 4, 7, 8, 10, 12, 24, 60, 100, 365, 1000, 1024, 3600, 10**4, 10**6, 10**8, 10**9}


async def calculator(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    run, dossier = runtime.context, state["dossier"]
    if run.request.supplied or not dossier.answering or not asks_for_arithmetic(run.request.question):
        return {"calculations": []}
    done = []
    for proposal in await run.engine.calculate(Brief(run.request, dossier)):
        outcome = await _run(proposal, dossier.numbered, run.sandbox, run.request.question)
        if isinstance(outcome, Failure):
            await run.journal.degraded(Notice("calculation", reason=outcome.reason))
            await run.journal.note("calculation", code=proposal.code, failure=str(outcome))
        else:
            await run.journal.note("calculation", code=outcome.code, result=outcome.result)
            done.append(outcome)
    return {"calculations": done, "steps": 1}


async def _run(
    proposal: Calculation, evidence: dict[int, Evidence], sandbox: Sandbox, question: str
) -> Calculation | Failure:
    values: dict[str, float] = {}
    for name, written in proposal.inputs.items():
        source, figures = evidence.get(proposal.sources[name]), figures_in(written)
        single = len(figures.numbers) == 1 and figures.numbers[0].value.count(".") < 2 and name.isidentifier()
        if source is None or not single or not figures_in(source.grounds).holds(figures.numbers[0]):
            return Failure("code_ungrounded", f"its input {written} is not in the source that it names")
        negative = re.search(rf"(?<![\w.])[-−]{re.escape(figures.numbers[0].written)}(?!\d)", source.text)
        values[name] = float(figures.numbers[0].value) * (-1 if negative else 1)
    result = await sandbox.evaluate(proposal.code, values)
    if isinstance(result, Failure):
        return result
    shifted = {name: value * (1.37 + at) + 1 for at, (name, value) in enumerate(values.items())}
    asked = {float(number.value) for number in figures_in(question).numbers if number.value.count(".") < 2}
    if not _literals(proposal.code) <= _CONSTANTS | asked or await sandbox.evaluate(proposal.code, shifted) == result:
        return Failure("code_ungrounded", "its result does not come from the quoted inputs alone")
    grounds = figures_in("\n".join([question, *(evidence[number].grounds for number in proposal.sources.values())]))
    label = "" if figures_in(proposal.label).missing_from(grounds) else proposal.label
    shown = f"{result:.2f}".rstrip("0").rstrip(".") if abs(result) >= 0.1 else f"{result:.3g}"
    return replace(
        proposal, label=label, inputs={name: f"{value:.15g}" for name, value in values.items()}, result=shown
    )


def _literals(code: str) -> set[object]:
    try:
        return {node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)}
    except (SyntaxError, ValueError, RecursionError):
        return {code}
