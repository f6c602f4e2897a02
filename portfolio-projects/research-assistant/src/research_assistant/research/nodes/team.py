"""The inner graph's steps: split the question, research each part, and summarise."""

from dataclasses import replace
from itertools import accumulate

from langgraph.runtime import Runtime
from langgraph.types import Send

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import cost
from evidencekit.core.evidence import digest
from evidencekit.core.text import clip
from research_assistant.domain.findings import Found, Notice
from research_assistant.research.context import RunContext
from research_assistant.research.dossier import compile_dossier
from research_assistant.research.state import Branch, Task, TeamState

_FEWEST_QUOTES = 2


async def split(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    """Plan the tasks, unless the reviewer has set them, and share out the room for quotes."""
    run = runtime.context
    tasks = state["tasks"] or await _plan(run)
    topics = {task.topic for task in tasks} | {branch.task.topic for branch in state["earlier"]}
    share = run.request.limits.characters // len(topics)
    affordable = [replace(task, characters=share) for task in tasks[: state["steps_left"]]]
    unaffordable = tasks[state["steps_left"] :]
    if unaffordable:
        await run.journal.degraded(Notice("steps"))
    await run.journal.note("plan", questions=[task.part.text for task in affordable])
    return {"tasks": affordable + unaffordable}


async def _plan(run: RunContext) -> list[Task]:
    supplied = [SubQuestion(item.question) for item in run.request.supplied]
    parts = supplied or await run.engine.plan(run.request, _conversation(run))
    distinct = {part.text: part for part in parts}
    return [Task(part, part.text) for part in distinct.values()]


def _conversation(run: RunContext) -> str:
    """Return the question before, as it was understood: it may itself have been a follow-up."""
    if run.earlier is None:
        return ""
    return clip(run.earlier.understood_as or run.earlier.question, 600)


def fan_out(state: TeamState) -> list[Send]:
    """Start a researcher for each task."""
    return [Send("researcher", {"tasks": [task]}) for task in state["tasks"]]


async def researcher(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    """Do one task, unless it was finished before the run was stopped."""
    run = runtime.context
    (task,) = state["tasks"]
    if not task.is_affordable:
        return {"branches": [Branch(task, Found())]}
    key = digest(f"{task.round}\n{task.topic}\n{task.part.whole}")[:16]
    # A kill can fall between this branch finishing and LangGraph checkpointing it.
    found = await run.journal.finished_branch(key)
    if found is None:
        await run.journal.note("researching", question=task.part.text, key=key)
        found = await run.journal.finish_branch(key, task.part.text, await _research(task, run))
    return {"branches": [Branch(task, found)]}


async def _research(task: Task, run: RunContext) -> Found:
    wider = task.round > 0
    found = await run.sources.look(task.part, task.characters, wider)
    if run.deepen:
        found = await run.deepen(task.part, found)
    if run.request.supplied:
        return found
    found = await run.engine.read(task.part, found)
    if run.sources.breadth > 1:  # more was read than a report may quote
        fitting = [total for total in accumulate(map(cost, found.evidence)) if total <= task.characters]
        found = replace(found, evidence=found.evidence[: max(_FEWEST_QUOTES, len(fitting))])
    return found


async def summarise(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    """Gather the branches of every round so far into one dossier."""
    return {"dossier": await compile_dossier([*state["earlier"], *state["branches"]], runtime.context)}
