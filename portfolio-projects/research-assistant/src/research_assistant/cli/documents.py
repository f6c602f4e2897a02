"""`read` and `verify`."""

import asyncio
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import Failure
from evidencekit.hosting.terminal import err, out, out_json
from research_assistant.config import Settings
from research_assistant.reading import read_source, verify_report
from research_assistant.service import ResearchService


def read(arguments: Namespace) -> int:
    document = asyncio.run(read_source(Settings.load(), arguments.source))
    if not isinstance(document, Failure) and not document.blocks:
        document = Failure("empty", "it holds no text")
    if isinstance(document, Failure):
        err(f"Could not read {arguments.source} ({document})")
        if arguments.json:
            out_json({"url": arguments.source, "title": "", "text": "", "reason": document.reason})
        return 1
    for note in document.notes:
        err(f"! {note}")
    shown = {"url": document.url, "title": document.title, "text": document.text}
    out_json(shown) if arguments.json else out(document.text)
    return 0


def verify(arguments: Namespace) -> int:
    markdown = read_text(Path(arguments.report))
    with ResearchService() as service:
        outcome = asyncio.run(verify_report(service.settings, service.runs, markdown, live=arguments.live))
    if arguments.json:
        out_json({"ok": not outcome.problems, **asdict(outcome)})
    else:
        for problem in outcome.problems:
            out(f"MISMATCH {problem}")
        out(f"{outcome.quotes} quotes and {outcome.sentences} claims checked: {len(outcome.problems)} problems.")
    return int(bool(outcome.problems))
