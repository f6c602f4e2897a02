"""Verifying a saved report, against this home's snapshots or those that came with it."""

import asyncio

from evidencekit.core.outcomes import Failure
from evidencekit.models.local.models import LocalModels
from research_assistant.config import Settings
from research_assistant.domain.result import Result
from research_assistant.domain.run import Run
from research_assistant.report.bundle import Bundle
from research_assistant.report.verify import Verification, author_of, citations_in, digests_in, verify
from research_assistant.services.rereading import Rereader
from research_assistant.services.wiring.network import address_policy
from research_assistant.store.runs import RunRepository

_DIGESTS_TRIED = 20  # to find the run that wrote a report


async def verify_report(
    settings: Settings,
    store: RunRepository,
    markdown: str,
    *,
    live: bool = False,
    readable: list[str] | None = None,
    models: LocalModels | None = None,
) -> Verification:
    """Check a saved report against its snapshots, and with `live` against its sources as they are now."""
    runs: list[Run] = []
    for sha256 in digests_in(markdown)[:_DIGESTS_TRIED]:
        runs += await asyncio.to_thread(store.citing, sha256)
    results = [run.result for run in runs if run.result]
    outcome = await asyncio.to_thread(verify, markdown, results, store.snapshot, models)
    if live:
        policy = address_policy(settings)
        if readable is None:
            policy = policy.allowing(source for run in runs for source in run.request.sources)
        outcome.problems += await _changed_since(markdown, results, Rereader(settings, policy, readable))
    return outcome


async def verify_bundle(settings: Settings, bundle: Bundle, live: bool, models: LocalModels | None) -> Verification:
    """Check a bundle against its own snapshots. Its sender is trusted no more than a remote caller."""
    results = [bundle.result]
    outcome = await asyncio.to_thread(verify, bundle.markdown, results, bundle.snapshots.get, models)
    if live:
        readable = [str(folder) for folder in settings.allowed_folders]
        rereader = Rereader(settings, address_policy(settings), readable, replays_steps=False)
        outcome.problems += await _changed_since(bundle.markdown, results, rereader)
    return outcome


async def _changed_since(markdown: str, results: list[Result], rereader: Rereader) -> list[str]:
    """Only what a run recorded is opened again: an edited report cannot send this anywhere new."""
    recorded = {(item.id, item.sha256): item for result in results for item in result.evidence}
    problems = []
    for cited in citations_in(markdown, author_of(markdown, results)):
        item = recorded.get((cited.id, cited.sha256))
        if item is None:
            continue
        is_there = await rereader.still_holds(item, cited.quote)
        if isinstance(is_there, Failure):
            problems.append(f"[{cited.id}] {item.url} could not be read now ({is_there})")
        elif not is_there:
            problems.append(f"[{cited.id}] {item.url} has changed: the quote is no longer there")
    return problems
