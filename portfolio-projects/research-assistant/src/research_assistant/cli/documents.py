"""`read` and `verify`."""

import asyncio
from argparse import Namespace
from pathlib import Path

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import Failure
from evidencekit.hosting.terminal import err, out_either, out_json
from research_assistant.config import Settings
from research_assistant.services.reading import read_source
from research_assistant.services.research import ResearchService


def read(arguments: Namespace) -> int:
    """Print one document's main text."""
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
    out_either(arguments.json, shown, document.text)
    return 0


def verify(arguments: Namespace) -> int:
    """Check a saved report, and exit with 1 if anything in it does not hold."""
    markdown = read_text(Path(arguments.report))
    with ResearchService() as service:
        outcome = asyncio.run(service.verify(markdown, live=arguments.live))
    lines = [f"MISMATCH {problem}" for problem in outcome.problems]
    lines.append(f"{outcome.quotes} quotes and {outcome.sentences} claims checked: {len(outcome.problems)} problems.")
    out_either(arguments.json, outcome.public(), "\n".join(lines))
    return 1 if outcome.problems else 0
