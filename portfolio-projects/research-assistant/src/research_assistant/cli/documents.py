"""`read`, `verify` and `index`."""

import asyncio
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import Failure
from evidencekit.hosting.terminal import Counter, err, out_either, out_json
from research_assistant.config import Settings
from research_assistant.report.bundle import is_bundle, unpack
from research_assistant.services.reading import read_source
from research_assistant.services.research import ResearchService
from research_assistant.services.verifying import verify_bundle

_TRUST = "A bundle's snapshots and verdicts are its sender's. --live reads the sources, and `check` judges afresh."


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
    path = Path(arguments.report)
    with ResearchService() as service:
        if is_bundle(path):
            outcome = asyncio.run(verify_bundle(service.settings, unpack(path), arguments.live, service.models))
            err(_TRUST)
        else:
            outcome = asyncio.run(service.verify(read_text(path), live=arguments.live))
    lines = [f"MISMATCH {problem}" for problem in outcome.problems]
    lines.append(f"{outcome.quotes} quotes and {outcome.sentences} claims checked: {len(outcome.problems)} problems.")
    out_either(arguments.json, outcome.public(), "\n".join(lines))
    return 1 if outcome.problems else 0


def index(arguments: Namespace) -> int:
    """Embed all of a folder or a site, and exit with 1 if nothing in it could be read."""
    from research_assistant.services.indexing import embed_place

    counter = Counter()
    with ResearchService() as service:
        work = embed_place(service, arguments.source, arguments.lang, partial(counter.show, "embedding"))
        passages, unread = asyncio.run(work)
    counter.finish()
    for item in unread:
        err(f"Not read: {item.url} ({item.reason}: {item.detail})")
    shown = {"passages": passages, "unread": [asdict(item) for item in unread]}
    out_either(arguments.json, shown, f"{passages:,} passages can be searched by meaning.")
    return 0 if passages else 1
