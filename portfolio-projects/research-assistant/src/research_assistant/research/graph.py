"""The two graphs, and running them from a checkpoint.

team:  split -> researcher (one for each sub-question, in parallel) -> summarise
run:   team -> calculator -> writer -> reviewer -> finalise -> approval -> publish
         ^                     ^---------'  |
         '----------------------------------'

With a model, a report that has an outline takes another way to `finalise`:

       outliner -> team -> gap_finder -> section_writer -> concluder
                     ^---------'           ^------'
"""

import time
from collections.abc import Awaitable, Callable
from functools import cache, wraps
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from evidencekit.core.tracing import span
from research_assistant.domain.places import shown
from research_assistant.domain.result import Publication, Result
from research_assistant.research.checkpoints import Checkpoints
from research_assistant.research.context import RunContext
from research_assistant.research.deep import nodes as deep
from research_assistant.research.nodes import calculator, delivery, editorial, team
from research_assistant.research.state import Review, RunState, TeamState

Node = Callable[[Any, Runtime[RunContext]], Awaitable[Any]]
_FIXED_STEPS = 4  # split, summarise, writer, reviewer
_MOST_RESEARCHERS = 100


def _timed(node: Node) -> Any:
    @wraps(node)
    async def step(state: Any, runtime: Runtime[RunContext]) -> Any:
        started = time.monotonic()
        with span(node.__name__, {}):
            update = await node(state, runtime)
        seconds = round(time.monotonic() - started, 3)
        await runtime.context.journal.note("step", node=node.__name__, seconds=seconds)
        return update

    return step


@cache
def _team_graph() -> Any:
    graph = StateGraph(TeamState, context_schema=RunContext)
    for node in (team.split, team.researcher, team.summarise):
        graph.add_node(node.__name__, _timed(node))
    graph.add_edge(START, "split")
    graph.add_conditional_edges("split", team.fan_out, ["researcher"])
    graph.add_edge("researcher", "summarise")
    return graph.compile()


async def research_team(state: RunState, runtime: Runtime[RunContext]) -> RunState:
    """Run the inner graph: for the whole question at first, and later for what the reviewer asks."""
    kept_back = _FIXED_STEPS + len(state.get("outline", []))
    steps_left = min(runtime.context.limits.steps - state["steps"] - kept_back, _MOST_RESEARCHERS)
    asked = TeamState(tasks=state["review"].tasks, earlier=state["branches"], steps_left=max(1, int(steps_left)))
    done = await _team_graph().ainvoke(asked, context=runtime.context)
    researched = [task for task in done["tasks"] if task.is_affordable]
    return {
        "branches": [*state["branches"], *done["branches"]],
        "dossier": done["dossier"],
        "steps": editorial.TEAM_STEPS + len(researched),
    }


def _first_step(state: RunState, runtime: Runtime[RunContext]) -> str:
    run = runtime.context
    return "outliner" if run.client and run.request.is_sectioned else "research_team"


def _after_research(state: RunState) -> str:
    return "gap_finder" if state.get("outline") else "calculator"


def _research_or_write(state: RunState) -> str:
    return "research_team" if state["review"].tasks else "section_writer"


def _after_section(state: RunState) -> str:
    return "section_writer" if len(state["written"]) < len(state["outline"]) else "concluder"


def _after_review(state: RunState) -> str:
    return {"pass": "finalise", "revise": "writer", "research": "research_team"}[state["review"].verdict]


def _after_report(state: RunState, runtime: Runtime[RunContext]) -> str:
    return "approval" if runtime.context.request.publish else END


def _run_graph() -> StateGraph[RunState, RunContext, RunState, RunState]:
    graph = StateGraph(RunState, context_schema=RunContext)
    graph.add_node("research_team", research_team)
    for node in (calculator.calculator, editorial.writer, editorial.reviewer, delivery.finalise):
        graph.add_node(node.__name__, _timed(node))
    for node in (deep.outliner, deep.gap_finder, deep.section_writer, deep.concluder):
        graph.add_node(node.__name__, _timed(node))
    graph.add_sequence([delivery.approval, delivery.publish])
    graph.add_conditional_edges(START, _first_step, ["outliner", "research_team"])
    graph.add_conditional_edges("research_team", _after_research, ["gap_finder", "calculator"])
    graph.add_conditional_edges("outliner", _research_or_write, ["research_team", "section_writer"])
    graph.add_conditional_edges("gap_finder", _research_or_write, ["research_team", "section_writer"])
    graph.add_conditional_edges("section_writer", _after_section, ["section_writer", "concluder"])
    graph.add_edge("concluder", "finalise")
    graph.add_edge("calculator", "writer")
    graph.add_edge("writer", "reviewer")
    graph.add_conditional_edges("reviewer", _after_review, ["finalise", "writer", "research_team"])
    graph.add_conditional_edges("finalise", _after_report, ["approval", END])
    return graph


async def execute(context: RunContext, checkpoints: Checkpoints, decision: str | None = None) -> Result:
    """Start the run, or continue it from its checkpoint. `decision` answers a pending approval."""
    async with checkpoints.saver() as saver:
        graph: Any = _run_graph().compile(checkpointer=saver)
        config = {"configurable": {"thread_id": context.journal.run_id}}
        saved = await graph.aget_state(config)
        state = await graph.ainvoke(_input(saved, decision), config, context=context, durability="sync")
    result: Result = state["result"]
    if state.get("__interrupt__"):
        result.publication = Publication(status="awaiting_approval", target=shown(context.request.publish or ""))
    else:
        result.publication = state.get("publication")
    return result


def _input(saved: Any, decision: str | None) -> Any:
    if saved.created_at is None:
        return RunState(steps=0, branches=[], review=Review(), seen=[], corrected=False)
    if decision and saved.interrupts:
        return Command(resume=decision)
    return None  # go on: passing the first input again would restart the graph and double its lists
