"""The last steps: save the report, remember its findings, wait for approval, and publish."""

import asyncio
from pathlib import Path

from langgraph.runtime import Runtime
from langgraph.types import interrupt

from evidencekit.core.files import slug, write_atomically
from research_assistant.records import Publication, Result
from research_assistant.reliability.publisher import shown
from research_assistant.research.assembly import assemble
from research_assistant.research.context import RunContext
from research_assistant.research.state import RunState


async def finalise(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    run = runtime.context
    result = assemble(state, run, await run.journal.notices())
    await asyncio.to_thread(_keep, result, state, run)
    return {"result": result}


def _keep(result: Result, state: RunState, run: RunContext) -> None:
    if run.request.reports_dir is not None:
        # Named after the run: it overwrites no other report, and a resumed run writes no second copy.
        path = Path(run.request.reports_dir, f"{slug(result.question, 48)}-{result.run_id}.md")
        try:
            write_atomically(path, result.markdown.encode())
            result.report_path = str(path)
        except OSError as error:
            result.warnings.append(f"Not saved to {path.parent} ({error.strerror}); `show {result.run_id}` has it.")
    if run.request.memory:
        cited = {(item.url, item.quote) for item in result.evidence}
        for finding in state["dossier"].findings:
            for item in (state["dossier"].evidence[number - 1] for number in finding.evidence[:2]):
                if (item.url, item.quote) in cited and item.via != "snippet":
                    run.memory.keep(result.run_id, finding.part.whole, item)


async def approval(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    request = runtime.context.request
    target = shown(request.publish or "")
    if state["result"].status not in ("complete", "partial"):
        return {"publication": Publication(status="skipped", target=target, detail="there is no answer to publish")}
    if request.approval and interrupt({"target": target}) != "approved":
        return {"publication": Publication(status="rejected", target=target)}
    return {}


async def publish(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    run = runtime.context
    if "publication" in state:
        return {}
    outcome = await run.publisher.publish(state["result"], run.request.publish or "", dry_run=run.request.dry_run)
    await run.journal.note("publication", **outcome.model_dump())
    return {"publication": outcome}
