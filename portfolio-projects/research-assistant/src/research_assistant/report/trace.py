"""One event as one line."""

from research_assistant.domain.findings import Notice
from research_assistant.domain.run import Event
from research_assistant.report.phrases import explain

_LINES = {
    "started": "Run {run_id}",
    "indexed": "  indexed {documents} documents from {source}",
    "page": "  {outcome}: {url}",
    "browser": "  browser {decision}: {why} ({pages} pages of evidence)",
    "retry": "  {service}: {reason}; trying again in {wait} s",
    "draft": "  draft by {engine}: {sentences} claims",
    "model": "  {model} ({purpose}): {prompt_tokens} + {completion_tokens} tokens",
}


def describe(event: Event) -> str:
    """Word an event for a person."""
    data = event.data
    if event.kind in _LINES:
        return _LINES[event.kind].format(**data)
    match event.kind:
        case "plan":
            return "\n".join(f"  ? {question}" for question in data["questions"])
        case "search":
            outcome = data.get("failure") or f"{data['results']} results"
            return f"  search “{data['query']}”: {outcome}"
        case "researched":
            sign = "+" if data["answered"] else "-"
            return f"  {sign} {data['question']} ({data['evidence']} quotes)"
        case "review":
            return f"  review: {data['verdict']} {'; '.join(data.get('questions', []))}".rstrip()
        case "degraded":
            return f"  ! {explain(Notice(**data['notice']), 'en')}"
    details = [f"{name} {value}" for name, value in data.items() if value != ""]
    return f"  {event.kind}: {', '.join(details)}"
