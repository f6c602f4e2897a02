"""`runs`, `show` and `memory`."""

from argparse import Namespace
from datetime import datetime

from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import clip
from evidencekit.hosting.terminal import out, out_json, out_markdown, out_table
from research_assistant.report.trace import describe
from research_assistant.service import ResearchService


def runs(arguments: Namespace) -> int:
    with ResearchService() as service:
        found = service.runs.recent(min(max(arguments.limit, 1), 10**6))
    if arguments.json:
        out_json([run.listing() for run in found])
    elif found:
        rows = ([run.run_id, run.created_at, run.status, clip(run.request.question, 70)] for run in found)
        out_table(["Run", "Started", "Status", "Question"], rows)
    else:
        out('No runs yet. Try: research-assistant "QUESTION" --source FOLDER')
    return 0


def show(arguments: Namespace) -> int:
    with ResearchService() as service:
        run = service.runs.get(arguments.run)
        details, events = service.describe(run), service.runs.events(run.run_id)
    if arguments.json:
        out_json(details)
        return 0
    out(f"{run.request.question}\nStatus: {run.status}\n")
    for event in (event for event in events if event.kind != "step"):
        out(f"{event.at[11:19]} {describe(event)}".replace("\n", "\n" + " " * 9))
    out("")
    nodes = details["summary"]["nodes"]
    out_table(["Node", "Steps", "Seconds", "Model calls", "Tokens"], ([name, *n.values()] for name, n in nodes.items()))
    out("")
    out_markdown(run.result.markdown) if run.result else out(
        f"No report yet. `resume {run.run_id}` continues a dead run."
    )
    return 0


def memory(arguments: Namespace) -> int:
    with ResearchService() as service:
        if arguments.action == "forget":
            if bool(arguments.ids) == arguments.all:
                raise UsageError("give the ids to forget, or --all")
            count = service.memory.forget(arguments.ids or None)
            if arguments.ids and not count:
                raise NotFoundError("nothing is remembered under that id; `memory list` shows them")
            out_json({"forgotten": count}) if arguments.json else out(f"Forgot {count} findings.")
            return 0
        facts = [
            {"id": fact.id, "run_id": fact.run_id, "question": fact.question, "text": fact.evidence.text}
            | {"url": fact.evidence.url, "accessed_at": fact.evidence.accessed_at}
            | {"age_days": (service.clock() - datetime.fromisoformat(fact.evidence.accessed_at)).days}
            for fact in service.memory.all()
        ]
    if arguments.json:
        out_json(facts)
    elif facts:
        rows = ([fact["id"], fact["age_days"], clip(str(fact["text"]), 90), fact["url"]] for fact in facts)
        out_table(["Id", "Days old", "Finding", "Source"], rows)
    else:
        out("Nothing is remembered yet.")
    return 0
