"""Ask a finished run's question again, and tell a change in the sources from a change in what was chosen."""

import asyncio
from collections.abc import Callable

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import squeeze
from research_assistant.domain.comparison import Comparison, Fate, QuoteChange
from research_assistant.domain.places import scheme_of
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import Listener, Run
from research_assistant.services.rereading import Rereader
from research_assistant.services.research import ResearchService

_ONLY_ONCE = {"publish": None, "dry_run": False, "approval": False}
_CAN_BE_OPENED = ("file", "http", "https")


async def rerun(service: ResearchService, name: str, listener: Listener) -> tuple[Result, Comparison]:
    """Return a new run of the same request, which is never published, and how it differs."""
    run = await asyncio.to_thread(service.history.run, name)
    old = await asyncio.to_thread(service.history.result, run.run_id)
    new = await service.research(_repeated(run), listener)

    rereader = Rereader(service.settings, service.wiring.policy(run.request), run.request.readable)
    before, after = _quotes_of(old), _quotes_of(new)
    fates = [await _fate_of_old(item, key in after, rereader) for key, item in before.items()]
    changes = [change for change in fates if change]
    for key, item in after.items():
        if key not in before:
            changes.append(await asyncio.to_thread(_fate_of_new, item, old, service.runs.snapshot))
    comparison = Comparison(
        earlier_run=old.run_id,
        earlier_status=old.status,
        earlier_summary=old.summary,
        quotes=changes,
        unchanged=fates.count(None),
    )
    return new, comparison


def _repeated(run: Run) -> Request:
    if run.request.supplied:
        raise UsageError(f"run {run.run_id} was given its material, by a watch or a program; try `watch check`")
    return run.request.model_copy(update={**_ONLY_ONCE, "reports_dir": "reports"})


def _quotes_of(result: Result) -> dict[tuple[str, str], Evidence]:
    """Return what a run read for itself, by its address and its words."""
    read = [item for item in result.evidence if "remembered" not in item.flags]
    return {(item.url, squeeze(item.quote)): item for item in read}


async def _fate_of_old(item: Evidence, cited_again: bool, rereader: Rereader) -> QuoteChange | None:
    """A quote that is cited again is looked for too, since the new run may have had it from a cache."""
    only_its_source_can_tell = item.via in ("snippet", "kb", "api") or scheme_of(item.url) not in _CAN_BE_OPENED
    if cited_again and only_its_source_can_tell:
        return None
    is_there = await rereader.still_holds(item, item.quote)
    if isinstance(is_there, Failure):
        return _change("unseen", item, str(is_there))
    if not is_there and only_its_source_can_tell:
        return _change("unseen", item, f"it came by way of {item.via}, whose text may differ from the document's")
    if not is_there:
        return _change("gone", item)
    return None if cited_again else _change("dropped", item)


def _fate_of_new(item: Evidence, old: Result, snapshot: Callable[[str], str | None]) -> QuoteChange:
    """Only a document that the earlier run kept can show that words were not in it."""
    digests = {earlier.sha256 for earlier in old.evidence if (earlier.url, earlier.via) == (item.url, item.via)}
    kept = [text for text in map(snapshot, digests) if text is not None]
    is_new = bool(kept) and not any(squeeze(item.quote) in squeeze(text) for text in kept)
    return _change("written" if is_new else "found", item)


def _change(fate: Fate, item: Evidence, reason: str = "") -> QuoteChange:
    return QuoteChange(fate=fate, text=squeeze(item.text), url=item.url, reason=reason)
