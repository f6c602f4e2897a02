"""`runs`, `show` and `memory`."""

from argparse import Namespace
from datetime import datetime

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from evidencekit.hosting.terminal import out, out_either, out_json, out_markdown, out_table
from research_assistant.domain.run import Event
from research_assistant.report.trace import describe, removed_lines
from research_assistant.services.research import ResearchService

_MOST_RUNS = 1_000_000


def runs(arguments: Namespace) -> int:
    """List runs, the newest first."""
    limit = min(max(arguments.limit, 1), _MOST_RUNS)
    with ResearchService() as service:
        found = service.history.recent(limit)
    if arguments.json:
        out_json([run.listing() for run in found])
    elif found:
        rows = [[run.run_id, run.created_at, run.status, clip(run.request.question, 70)] for run in found]
        out_table(["Run", "Started", "Status", "Question"], rows)
    else:
        out('No runs yet. Try: research-assistant "QUESTION" --source FOLDER')
    return 0


def show(arguments: Namespace) -> int:
    """Show a run's trace, what each step cost, and its report."""
    with ResearchService() as service:
        run = service.history.run(arguments.run)
        details = service.describe(run)
        events = service.history.events(run.run_id)
    if arguments.json:
        out_json(details)
        return 0
    cause = f" ({run.cause})" if run.cause else ""
    out(f"{run.request.question}\nStatus: {run.status}{cause}\n")
    _show_trace(events)
    rows = [[name, *figures.values()] for name, figures in details["summary"]["nodes"].items()]
    out_table(["Node", "Steps", "Seconds", "Model calls", "Tokens"], rows)
    out("")
    if run.result:
        out_markdown(run.result.markdown)
        for line in removed_lines(run.result):
            out(line)
    else:
        out(f"No report yet. `resume {run.run_id}` continues a dead run.")
    return 0


def _show_trace(events: list[Event]) -> None:
    for event in events:
        if event.kind != "step":
            time_of_day = f"{datetime.fromisoformat(event.at):%H:%M:%S} "
            out(time_of_day + describe(event).replace("\n", "\n" + " " * len(time_of_day)))
    out("")


def memory(arguments: Namespace) -> int:
    """List remembered findings, or forget some."""
    if arguments.action == "forget":
        return _forget(arguments)
    with ResearchService() as service:
        facts = service.history.remembered()
    if arguments.json:
        out_json(facts)
    elif facts:
        rows = [[fact["id"], fact["age_days"], clip(fact["text"], 90), fact["url"]] for fact in facts]
        out_table(["Id", "Days old", "Finding", "Source"], rows)
    else:
        out("Nothing is remembered yet.")
    return 0


def _forget(arguments: Namespace) -> int:
    if bool(arguments.ids) == arguments.all:
        raise UsageError("give the ids to forget, or --all")
    with ResearchService() as service:
        count = service.history.forget(arguments.ids or None)
    out_either(arguments.json, {"forgotten": count}, f"Forgot {count} findings.")
    return 0
