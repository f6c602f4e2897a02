"""The writer and the reviewer."""

from dataclasses import replace

from langgraph.runtime import Runtime

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import digest
from evidencekit.core.text import clip
from evidencekit.language.scripts import language_of
from research_assistant.records import Notice
from research_assistant.research.context import Brief, RunContext
from research_assistant.research.engines import extractive
from research_assistant.research.state import Draft, Review, RunState, Task


def _brief(state: RunState, run: RunContext) -> Brief:
    background = run.request.background or (run.earlier.summary if run.earlier else "")
    return Brief(run.request, state["dossier"], state["calculations"], background, state["review"].feedback)


async def writer(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    run = runtime.context
    draft = await run.engine.write(_brief(state, run))
    await run.journal.note("draft", engine=draft.engine, sentences=len(draft.claims))
    return {"draft": draft, "steps": 1}


async def reviewer(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    run, draft = runtime.context, state["draft"]
    faults = _faults(draft, run)
    update: RunState = {"steps": 1}
    if faults and not state["corrected"] and state["steps"] + 3 <= run.limits.steps:
        await run.journal.note("review", verdict="revise", feedback=faults)
        return {**update, "corrected": True, "review": Review("revise", faults)}
    if draft.engine != extractive.NAME and (not any(c.supported for c in draft.claims) or _wrong_language(draft, run)):
        await run.journal.degraded(Notice("fallback", "write", "unusable_draft"))
        rejected = [claim for claim in draft.claims if not claim.supported]
        update["draft"] = draft = replace(
            await extractive.ExtractiveEngine().write(_brief(state, run)), rejected=rejected
        )
    review = _reflect(state, run)
    if review.verdict == "pass" and draft.engine != extractive.NAME and not run.request.supplied:
        review = await run.engine.review(_brief(state, run), draft)
    fingerprint = digest(repr([review.verdict, draft.claims, len(state["dossier"].evidence)]))
    if review.verdict != "pass" and (stop := _must_stop(state, run, review, fingerprint)):
        await run.journal.degraded(Notice(stop))
        review = Review(conflicts=review.conflicts)
    tasks = [replace(task, round=len(state["seen"]) + 1) for task in review.tasks]
    await run.journal.note("review", verdict=review.verdict, questions=[task.part.text for task in tasks])
    return {**update, "review": replace(review, tasks=tasks), "seen": [*state["seen"], fingerprint]}


def _wrong_language(draft: Draft, run: RunContext) -> bool:
    return language_of(" ".join(claim.text for claim in draft.claims)) != run.request.language


def _faults(draft: Draft, run: RunContext) -> str:
    if draft.engine == extractive.NAME:
        return ""
    lines = [f"- {clip(c.text, 100)} ({clip(c.problems[0], 100)})" for c in draft.claims if not c.supported][:8]
    if not draft.claims or _wrong_language(draft, run):
        lines.append("- Write cited sentences, in the language that was asked for.")
    return "\n".join(lines)


def _reflect(state: RunState, run: RunContext) -> Review:
    """Look once more for each unanswered part and each conflict, where there is anywhere further to look."""
    dossier = state["dossier"]
    retried = {branch.task.topic for branch in state["branches"] if branch.task.round}
    disputed = {conflict.question for conflict in dossier.conflicts}
    latest = "最新" if run.request.language == "zh" else "latest official"
    tasks = [
        Task(SubQuestion(f"{part.text} {latest}", part.context) if part.text in disputed else part, part.text)
        for finding in dossier.findings
        if (part := finding.part).text not in retried and (not finding.evidence or part.text in disputed)
    ]
    worthwhile = tasks and run.sources.can_widen and dossier.looked and len(state["seen"]) + 1 < run.limits.reviews
    return Review("research", tasks=tasks) if worthwhile else Review()


def _must_stop(state: RunState, run: RunContext, review: Review, fingerprint: str) -> str | None:
    if run.limits.detect_loops and fingerprint in state["seen"]:
        return "loop"
    if state["steps"] + 3 + len(review.tasks) + 2 * bool(review.tasks) > run.limits.steps:
        return "steps"
    return "reviews" if len(state["seen"]) + 1 >= run.limits.reviews else None
