"""The inner graph's steps: split the question, research each part, and summarise."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from langgraph.runtime import Runtime
from langgraph.types import Send

from evidencekit.answering.conflicts import disagree, find_conflicts
from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import cost
from evidencekit.core.clock import stamp
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.text import clip
from evidencekit.net.policy import host_of, in_domains
from research_assistant.records import Conflict, Found, Notice, Request
from research_assistant.research.context import RunContext
from research_assistant.research.state import Branch, Dossier, Finding, Task, TeamState


async def split(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    run, tasks = runtime.context, state["tasks"]
    if not tasks:
        supplied = [SubQuestion(item.question) for item in run.request.supplied]
        parts = supplied or await run.engine.plan(run.request, _conversation(run))
        tasks = [Task(part, part.text) for part in {part.text: part for part in parts}.values()]
    share = run.request.limits.characters // len(
        {*(task.topic for task in tasks), *(b.task.topic for b in state["earlier"])}
    )
    if len(tasks) > state["steps_left"]:
        await run.journal.degraded(Notice("steps"))
    tasks = [replace(task, characters=share * (at < state["steps_left"])) for at, task in enumerate(tasks)]
    await run.journal.note("plan", questions=[task.part.text for task in tasks if task.characters])
    return {"tasks": tasks}


def _conversation(run: RunContext) -> str:
    """The question before, as it was understood: it may itself have been a follow-up."""
    return clip(run.earlier.understood_as or run.earlier.question, 600) if run.earlier else ""


def fan_out(state: TeamState) -> list[Send]:
    return [Send("researcher", {"tasks": [task]}) for task in state["tasks"]]


async def researcher(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    run, (task,) = runtime.context, state["tasks"]
    if not task.characters:
        return {"branches": [Branch(task, Found())]}
    key = digest(f"{task.round}\n{task.topic}\n{task.part.whole}")[:16]
    # A kill can fall between this branch finishing and LangGraph checkpointing it.
    found = await run.journal.finished_branch(key)
    if found is None:
        await run.journal.note("researching", question=task.part.text, key=key)
        found = await run.sources.look(task.part, task.characters, task.round > 0)
        if run.deepen:
            found = await run.deepen(task.part, found)
        if not run.request.supplied:
            found = await run.engine.read(task.part, found)
            if run.sources.breadth > 1:  # more was read than a report may quote
                used = accumulate(map(cost, found.evidence))
                found = replace(found, evidence=found.evidence[: max(2, sum(size <= task.characters for size in used))])
        found = await run.journal.finish_branch(key, task.part.text, found)
    return {"branches": [Branch(task, found)]}


async def summarise(state: TeamState, runtime: Runtime[RunContext]) -> TeamState:
    run, branches = runtime.context, [*state["earlier"], *state["branches"]]
    numbered: dict[tuple[str, str], Evidence] = {}

    def number(item: Evidence) -> Evidence:
        return numbered.setdefault((item.url, item.quote), replace(item, id=len(numbered) + 1))

    findings: dict[str, Finding] = {}
    for branch in branches:
        finding = findings.setdefault(branch.task.topic, Finding(branch.task.part, [], branch.found.missing))
        fresh = [item for item in branch.found.evidence if not _covered(item, finding, list(numbered.values()))]
        finding.evidence.extend(number(item).id for item in (fresh[:3] if finding.evidence else fresh))
    current = list(numbered.values())
    conflicts: list[Conflict] = []
    remembered: list[int] = []
    for finding in findings.values():
        question, best = finding.part.whole, [current[at - 1] for at in finding.evidence[:6]]
        pairs = [] if run.request.supplied else find_conflicts(question, best)
        for old in await _recall(run, question):
            if any(item.url == old.url and (old.quote in item.quote or item.quote in old.quote) for item in current):
                continue
            if rival := next((item for item in best if disagree(question, item, old)), None):
                pairs.append((rival, number(old)))
            elif len(remembered) < 3 and all(item.url != old.url for item in current):
                remembered += [] if await run.sources.is_withdrawn(old) else [number(old).id]
        conflicts += [Conflict(finding.part.text, one.id, other.id) for one, other in pairs[:3]]
    browsed = {url for branch in branches for url in branch.found.browsed}
    unread = {item.url: item for branch in branches for item in branch.found.unread if item.url not in browsed}
    dossier = Dossier(
        list(findings.values()),
        list(numbered.values()),
        list(dict.fromkeys(remembered)),
        conflicts,
        list(unread.values()),
        list(dict.fromkeys(notice for branch in branches for notice in branch.found.notices)),
        any(branch.found.looked for branch in branches),
    )
    return {"dossier": dossier}


def _covered(item: Evidence, finding: Finding, evidence: list[Evidence]) -> bool:
    held = (evidence[number - 1] for number in finding.evidence)
    return any(other.url == item.url and (item.quote in other.quote or other.quote in item.quote) for other in held)


async def _recall(run: RunContext, question: str) -> list[Evidence]:
    if not run.request.memory or not run.limits.memory_days:
        return []
    since = stamp(run.journal.clock() - timedelta(days=min(run.limits.memory_days, 36500)))
    facts = await asyncio.to_thread(run.memory.recall, question, since)
    recalled = [fact.evidence for fact in facts if fact.run_id != run.journal.run_id]
    return [replace(item, flags=[*item.flags, "remembered"]) for item in recalled if _may_see(run.request, item.url)]


def _may_see(request: Request, url: str) -> bool:
    if host := host_of(url):
        included = not request.include_domains or in_domains(host, request.include_domains)
        return included and not in_domains(host, request.exclude_domains)
    folders = request.readable
    return folders is None or any(unquote(url).startswith(unquote(Path(root).as_uri()) + "/") for root in folders)
