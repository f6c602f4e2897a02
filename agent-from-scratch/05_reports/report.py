"""The model writes the prose. Code keeps the sources, builds the references and makes sure of the file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coursekit.mock import Message, Model
from scratch_lessons.l02.tools import Toolbox, ToolError
from scratch_lessons.l03.loop import observe, run_agent
from scratch_lessons.l04.research import Web

SYSTEM = "Search, read the results, then write a Markdown report: a title, a Summary, and Findings that cite as [1]."
NUDGE = "No file is saved yet. Call save_markdown now, with the whole report."
FORCE = {"type": "function", "function": {"name": "save_markdown"}}


@dataclass
class Sources:
    """The pages that this run has read, numbered from 1."""

    limit: int = 10  # how many of the latest are shown to the model
    urls: list[str] = field(default_factory=list)  # a source's number is its place here, so this only grows

    def ingest_tool_sources(self, name: str, args: dict[str, Any], result: str) -> None:
        """Record the URL of a fetch that succeeded."""
        if name != "fetch_url" or result.startswith("Error:"):
            return
        url = args["url"].partition("#")[0]
        if url not in self.urls:
            self.urls.append(url)

    def numbered(self) -> list[str]:
        return [f"[{number}] {url}" for number, url in enumerate(self.urls, 1)]

    def sync_system_message(self, messages: list[Message]) -> None:
        """Replace the system message with one that lists the sources."""
        latest = self.numbered()[-self.limit :]
        listed = "\n".join(latest)
        messages[0] = {"role": "system", "content": f"{SYSTEM}\nCite only these. Write no references.\n{listed}"}


def complete(draft: str, sources: Sources, unread: dict[str, str]) -> str:
    """Drop any references that the model wrote, and add Limitations and References from the run's records."""
    body = draft.partition("## References")[0].strip()
    limitations = [f"Pages read: {len(sources.urls)}."]
    for url, reason in unread.items():
        limitations.append(f"Not read: {url} ({reason}).")
    references = sources.numbered() or ["None."]
    parts = [body, _section("Limitations", limitations), _section("References", references)]
    return "\n\n".join(parts) + "\n"


def _section(title: str, items: list[str]) -> str:
    bullets = "\n".join(f"- {item}" for item in items)
    return f"## {title}\n\n{bullets}"


@dataclass
class Folder:
    root: Path
    saved: list[Path] = field(default_factory=list)

    def save_markdown(self, filename: str, content: str) -> str:
        """Save a Markdown report below reports/."""
        reports = self.root.resolve() / "reports"
        path = (reports / filename.removeprefix("reports/")).resolve()  # follows "..", "/" and symbolic links
        if not path.is_relative_to(reports) or path.suffix != ".md":
            raise ToolError("filename must be a .md file below reports/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")
        self.saved.append(path)
        return f"Saved: {path.relative_to(reports.parent).as_posix()}"


def opening(topic: str, filename: str) -> list[Message]:
    return [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": f"Report on {topic}. Save to {filename}"},
    ]


def write_report(model: Model, web: Web, root: Path, topic: str, wanted: str) -> str:
    """Research `topic` and save the report as `wanted`. Return who saved it."""
    messages = opening(topic, wanted)
    sources = Sources()
    folder = Folder(root)

    def save_markdown(filename: str, content: str) -> str:
        """Save a Markdown report below reports/."""
        report = complete(content, sources, web.unread)
        return folder.save_markdown(wanted, report)  # the user's file name, not the model's

    def after_tool(call: Message, result: str) -> None:
        failed = result.startswith("Error:")
        args = {} if failed else json.loads(call["function"]["arguments"])
        sources.ingest_tool_sources(call["function"]["name"], args, result)
        sources.sync_system_message(messages)

    toolbox = Toolbox(web.search_web, web.fetch_url, save_markdown)
    draft = run_agent(model, toolbox, messages, after_tool=after_tool).answer
    if folder.saved:
        return "the model"

    # 1. Remind the model.
    messages.append({"role": "user", "content": NUDGE})
    run_agent(model, toolbox, messages, max_steps=1, after_tool=after_tool)
    if folder.saved:
        return "the model, nudged"

    # 2. Ask the server to force the call.
    messages.append({"role": "user", "content": NUDGE})
    reply = model.chat(messages, toolbox.schemas, tool_choice=FORCE)
    for call in reply.get("tool_calls") or []:
        observe(toolbox, call)
    if folder.saved:
        return "the model, forced"

    # 3. Save its first answer ourselves. The later ones only reply to the reminder.
    if not draft:
        return "nobody: there was no answer to save"
    save_markdown(wanted, draft)
    return "the program"
