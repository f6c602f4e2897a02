"""The last steps: save the report, remember its findings, wait for approval, and publish."""

import asyncio
from pathlib import Path

from langgraph.runtime import Runtime
from langgraph.types import interrupt

from evidencekit.core.files import slug, write_atomically
from evidencekit.language.messages import translate
from research_assistant.domain.places import shown
from research_assistant.domain.result import ANSWERED, Publication, Result
from research_assistant.research.assembly import assemble
from research_assistant.research.context import RunContext
from research_assistant.research.state import Dossier, RunState

_REMEMBERED = 2  # quotes for each sub-question


async def finalise(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Turn the reviewed draft into the result, save its report, and remember its best quotes."""
    run = runtime.context
    result = assemble(state, run, await run.journal.notices())
    if run.request.reports_dir is not None:
        await asyncio.to_thread(_save, result, Path(run.request.reports_dir))
    if run.request.memory:
        await asyncio.to_thread(_remember, result, state["dossier"], run)
    return {"result": result}


def _save(result: Result, folder: Path) -> None:
    # Named after the run: it overwrites no other report, and a resumed run writes no second copy.
    path = folder / f"{slug(result.question, 48)}-{result.run_id}.md"
    try:
        write_atomically(path, result.markdown.encode())
    except OSError as error:
        details = {"folder": folder, "reason": error.strerror, "run": result.run_id}
        result.warnings.append(translate("report.not_saved", result.language, **details))
    else:
        result.report_path = str(path)


def _remember(result: Result, dossier: Dossier, run: RunContext) -> None:
    cited = {(item.url, item.quote) for item in result.evidence}
    for finding in dossier.findings:
        for item in map(dossier.item, finding.evidence[:_REMEMBERED]):
            if (item.url, item.quote) in cited and item.via != "snippet":
                run.memory.keep(result.run_id, finding.part.whole, item)


async def approval(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Stop the graph until someone decides, if the request asks for that."""
    request = runtime.context.request
    target = shown(request.publish or "")
    if state["result"].status not in ANSWERED:
        return {"publication": Publication(status="skipped", target=target, detail="there is no answer to publish")}
    if request.approval and interrupt({"target": target}) != "approved":
        return {"publication": Publication(status="rejected", target=target)}
    return {}


async def publish(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Publish the report, unless the step before has already settled that."""
    run = runtime.context
    if "publication" in state:
        return {}
    outcome = await run.publisher.publish(state["result"], run.request.publish or "", dry_run=run.request.dry_run)
    await run.journal.note("publication", **outcome.model_dump())
    return {"publication": outcome}
