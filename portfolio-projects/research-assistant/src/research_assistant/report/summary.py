"""A run's trace, added up."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from research_assistant.domain.run import Event, degradations
from research_assistant.report.phrases import explain

_NODE_OF = {  # by a call's purpose
    "plan": "split",
    "calculate": "calculator",
    "write": "writer",
    "review": "reviewer",
    "outline": "outliner",
    "gaps": "gap_finder",
    "summarise": "concluder",
}


@dataclass
class _Totals:
    steps: int = 0
    seconds: float = 0.0
    model_calls: int = 0
    tokens: int = 0


def summarise(events: list[Event]) -> dict[str, Any]:
    """Return the steps, time and tokens of each node, and what went wrong."""
    nodes: dict[str, _Totals] = defaultdict(_Totals)
    node_of = dict(_NODE_OF)
    for event in events:
        if event.kind == "section":
            node_of["write"] = node_of["review"] = "section_writer"
        elif event.kind == "step":
            node = nodes[event.data["node"]]
            node.steps += 1
            node.seconds = round(node.seconds + event.data["seconds"], 3)
        elif event.kind == "model":
            node = nodes[node_of.get(event.data["purpose"], "researcher")]
            node.model_calls += 1
            node.tokens += event.data["prompt_tokens"] + event.data["completion_tokens"]
    return {
        "steps": sum(node.steps for node in nodes.values()),
        "tokens": sum(node.tokens for node in nodes.values()),
        "nodes": {name: asdict(node) for name, node in nodes.items()},
        "retries": len([event for event in events if event.kind == "retry"]),
        "degradations": [explain(notice, "en") for notice in degradations(events)],
    }
