"""The graph's steps for a report with an outline."""

from dataclasses import replace

from langgraph.runtime import Runtime

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import clip, one_line
from evidencekit.language.terms import words
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import place_of
from research_assistant.domain.findings import Conflict, Notice
from research_assistant.domain.outline import PlannedSection
from research_assistant.domain.result import EXTRACTIVE
from research_assistant.research.context import RunContext
from research_assistant.research.deep import prompts
from research_assistant.research.deep.estimate import is_research_spent
from research_assistant.research.deep.outlining import make_plan, task_for
from research_assistant.research.deep.writing import Author
from research_assistant.research.dossier import compile_dossier, real_conflicts
from research_assistant.research.drafting import note_failure
from research_assistant.research.engines.prompts import cited_lines
from research_assistant.research.nodes.editorial import TEAM_STEPS
from research_assistant.research.state import Draft, Review, RunState, Task

_MOST_GAPS = 3  # of one section, in one round
_SHOWN_OF_A_QUOTE = 300  # characters, where a section has no notes


def _client(run: RunContext) -> ModelClient:
    if run.client is None:
        raise UsageError("this run was started with a model, and needs one to go on: set LLM_MODEL as it was")
    return run.client


async def outliner(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Settle the outline, say what the run may cost, and set each section's researcher a task."""
    run = runtime.context
    plan = await make_plan(run)
    await run.journal.note("outline", headings=[section.heading for section in plan.outline])
    if plan.estimate:
        await run.journal.note("estimate", **plan.estimate.model_dump())
    if plan.question_back and not run.request.clarification:
        await run.journal.degraded(Notice("ambiguous", plan.question_back))
    wanted = [section for section in plan.outline if section.questions and section.form != "keep"]
    tasks = [task_for(section, plan.outline, run.request.limits.turns) for section in wanted]
    return {
        "outline": plan.outline,
        "review": Review("research" if tasks else "pass", tasks=tasks),
        "dossier": await compile_dossier([], run),
        "written": [],
        "unknown": [],
        "steps": 1,
    }


async def gap_finder(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Send the researchers out again for what is missing or disputed, while that is new and can be paid for."""
    run = runtime.context
    if not run.request.limits.turns or not state["dossier"].looked:
        return {"review": Review(), "unknown": _said_to_be_open(state)}
    client = _client(run)
    reply = await client.json("gaps", prompts.gaps(run.request, _notes(state)), prompts.Gaps, strong=True)
    if isinstance(reply, Failure):
        await note_failure(run.journal, client, "review", reply)
        return {"review": Review(conflicts=state["review"].conflicts), "unknown": _said_to_be_open(state), "steps": 1}
    conflicts = _conflicts(reply, state)
    gaps = _by_section(reply, state["outline"])
    tasks = _new_tasks(gaps, state, run)
    if tasks and (why := _must_stop(state, run, tasks)):
        await run.journal.degraded(Notice(why))
        tasks = []
    asked = [question for section in gaps for question in section.questions]
    await run.journal.note("gaps", questions=asked, again=bool(tasks))
    unknown = [*asked, *_said_to_be_open(state)]
    review = Review("research" if tasks else "pass", tasks=tasks, conflicts=conflicts)
    return {"review": review, "unknown": unknown, "steps": 1}


def _notes(state: RunState) -> dict[str, str]:
    dossier = state["dossier"]
    notes = {}
    for number, planned in enumerate(state["outline"], 1):
        if planned.form == "keep":
            continue
        finding = dossier.on(planned.heading)
        branches = [branch for branch in state["branches"] if branch.task.topic == planned.heading]
        lines = [f"Searched for: {question}" for branch in branches for question in branch.task.questions]
        lines += [f"Not found: {question}" for branch in branches[-1:] for question in branch.found.unanswered]
        sources = [dossier.item(each) for each in finding.evidence]
        quotes = [f"{clip(item.text, _SHOWN_OF_A_QUOTE)} [{item.id}]" for item in sources]
        lines.append(cited_lines(finding.notes) or "\n".join(quotes) or "No notes.")
        lines += [f"[{item.id}] is from {place_of(item)}" for item in sources if item.published]
        notes[f"Section {number}: {planned.heading}"] = "\n".join(lines)
    return notes


def _said_to_be_open(state: RunState) -> list[str]:
    latest = {branch.task.topic: branch.found.unanswered for branch in state["branches"]}
    return [question for questions in latest.values() for question in questions]


def _conflicts(reply: prompts.Gaps, state: RunState) -> list[Conflict]:
    """Name each conflict after the section that it is in."""
    dossier = state["dossier"]
    named = []
    for conflict in real_conflicts(reply.conflicts, dossier, ""):
        topics = [finding.topic for finding in dossier.findings if conflict.first in finding.evidence]
        named.append(replace(conflict, question="".join(topics[:1])))
    return named


def _by_section(reply: prompts.Gaps, outline: list[PlannedSection]) -> list[PlannedSection]:
    """Return the sections that have gaps, with those as their questions."""
    sections = []
    for number, planned in enumerate(outline, 1):
        asked = [clip(one_line(gap.question), 300) for gap in reply.gaps if gap.section == number]
        if questions := [question for question in dict.fromkeys(asked) if words(question)]:
            sections.append(planned.model_copy(update={"questions": questions}))
    return sections


def _new_tasks(gaps: list[PlannedSection], state: RunState, run: RunContext) -> list[Task]:
    """A gap that a researcher has already been sent back for is not looked for again."""
    dossier = state["dossier"]
    tasks = [branch.task for branch in state["branches"]]
    retried = [words(question) for task in tasks if task.round for question in task.questions]
    next_round = 1 + max(task.round for task in tasks)
    new = []
    for planned in gaps:
        questions = [question for question in planned.questions if words(question) not in retried][:_MOST_GAPS]
        if not questions or planned.form == "keep":
            continue
        finding = dossier.on(planned.heading)
        task = task_for(planned.model_copy(update={"questions": questions}), state["outline"], run.request.limits.turns)
        pages = list(dict.fromkeys(dossier.item(number).url for number in finding.evidence))
        known = "\n".join([*(note.text for note in finding.notes), *pages])
        new.append(replace(task, round=next_round, known=known, pages=pages))
    return new


def _must_stop(state: RunState, run: RunContext, tasks: list[Task]) -> str | None:
    """Return the kind of notice that says why there can be no further round, if so."""
    if is_research_spent(run):
        return "research_budget"
    still_to_write = len(state["outline"]) + 1
    round_steps = TEAM_STEPS + len(tasks) + 1
    if state["steps"] + 1 + round_steps + still_to_write > run.limits.steps:
        return "steps"
    return "rounds" if tasks[0].round >= run.limits.reviews else None


def _author(state: RunState, run: RunContext) -> Author:
    return Author(run, _client(run), state["dossier"], state["outline"], state["written"])


async def section_writer(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Write the next section. Each is a step of its own, so a resumed run repeats none."""
    run = runtime.context
    planned = state["outline"][len(state["written"])]
    await run.journal.note(
        "section", heading=planned.heading, number=len(state["written"]) + 1, of=len(state["outline"])
    )
    written = await _author(state, run).section(planned)
    return {"written": [*state["written"], written], "steps": 1}


async def concluder(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Write the summary, and put the report together."""
    run, written = runtime.context, state["written"]
    still_open = [*state["unknown"], *(question for each in written for question in each.unanswered)]
    unknown = list({frozenset(words(question)): question for question in still_open}.values())
    summary = await _author(state, run).summary(unknown)
    is_quoted = all(each.is_quoted for each in written if each.section.claims) and run.usage.model_calls == 0
    draft = Draft(
        engine=EXTRACTIVE if is_quoted else _client(run).name,
        summary=summary,
        sections=[each.section for each in written],
        rejected=[claim for each in written for claim in each.rejected],
        truncated=any(each.truncated for each in written),
    )
    await run.journal.note("draft", engine=draft.engine, sentences=len(draft.claims))
    return {"draft": draft, "unknown": unknown, "calculations": state["dossier"].calculations, "steps": 1}
