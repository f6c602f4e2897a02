"""The inner graph's steps: split the question, research each part, and summarise."""

from dataclasses import replace
from functools import reduce
from itertools import accumulate

from langgraph.runtime import Runtime
from langgraph.types import Send

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import cost
from evidencekit.core.evidence import digest
from evidencekit.core.text import clip
from research_assistant.domain.findings import Found, Notice
from research_assistant.research.context import RunContext
from research_assistant.research.deep.digging import dig
from research_assistant.research.dossier import compile_dossier
from research_assistant.research.state import Branch, Task, TeamState
from research_assistant.sources.computed import is_from_a_table, with_computed

_FEWEST_QUOTES = 2
_CHARACTERS_A_WORD = {"en": 6, "zh": 2}


async def split(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    """Plan the tasks, unless the reviewer has set them, and share out the room for quotes."""
    run = runtime.context
    tasks = state["tasks"] or await _plan(run)
    topics = {task.topic for task in tasks} | {branch.task.topic for branch in state["earlier"]}
    share = _quoted_characters(run) // len(topics)
    affordable = [replace(task, characters=max(share, task.characters)) for task in tasks[: state["steps_left"]]]
    unaffordable = [replace(task, characters=0) for task in tasks[state["steps_left"] :]]
    if unaffordable:
        await run.journal.degraded(Notice("steps"))
    await run.journal.note("plan", questions=[task.part.text for task in affordable])
    return {"tasks": affordable + unaffordable}


def _quoted_characters(run: RunContext) -> int:
    """With no model the quotes are the report, so a length that was asked for is theirs."""
    request = run.request
    if request.words and run.client is None:
        return request.words * _CHARACTERS_A_WORD[request.language]
    return request.limits.characters


async def _plan(run: RunContext) -> list[Task]:
    if run.request.outline:
        wanted = [section for section in run.request.outline if section.form != "keep"]
        asked = [(question, section) for section in wanted for question in section.questions or [section.heading]]
        if asked:
            return [Task(SubQuestion(question), question, heading=section.heading) for question, section in asked]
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
    if not task.questions:
        return await _look(task, run)
    dug = Found()
    if task.turns and run.client and run.desk:
        dug = await dig(task, run, run.client, run.desk)
        for question in task.questions:
            if computed := await run.sources.compute(question):
                dug = with_computed(dug, computed)
                dug = replace(dug, unanswered=[other for other in dug.unanswered if other != question])
    if dug.evidence or dug.unanswered:
        return dug
    # Without tools, or with a model that kept no notes, each question is looked up as in any other run.
    share = task.characters // len(task.questions)
    looks = [await _look(replace(task, part=SubQuestion(each), characters=share), run) for each in task.questions]
    together = Found(
        evidence=[item for found in looks if not found.calculations for item in found.evidence],
        answered=any(found.answered for found in looks),
        looked=any(found.looked for found in looks),
        unread=[item for found in [dug, *looks] for item in found.unread],
        notices=[notice for found in [dug, *looks] for notice in found.notices],
        browsed=[url for found in looks for url in found.browsed],
        unanswered=[question for question, found in zip(task.questions, looks, strict=True) if not found.evidence],
    )
    return reduce(with_computed, [found for found in looks if found.calculations], together)


async def _look(task: Task, run: RunContext) -> Found:
    wider = task.round > 0
    found = await run.sources.look(task.part, task.characters, wider)
    if is_from_a_table(found):
        return found
    if run.deepen and not found.opening:  # a layout counts on its quotes staying as they are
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
