"""Reading one document, and verifying a report: the two jobs beside research."""

import asyncio
from pathlib import Path

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import squeeze
from evidencekit.documents import Document, read_file
from evidencekit.net.policy import AddressPolicy, parse_url
from research_assistant.config import Settings
from research_assistant.intake import locate
from research_assistant.records import Result
from research_assistant.report.verify import Citation, Verification, citations_in, verify
from research_assistant.store.runs import RunStore


async def read_source(settings: Settings, source: str, readable: list[str] | None = None) -> Document | Failure:
    """`readable` marks a remote caller: only those folders, and no private host that is not allowed."""
    place = locate(source, readable)
    if parse_url(place) is None:
        if Path(place).is_dir():
            raise UsageError(f"{source} is a folder; give one file")
        return await asyncio.to_thread(read_file, Path(place))
    policy = AddressPolicy(tuple(settings.allow_private_hosts))
    return await _fetch(settings, place, policy.allowing([place]) if readable is None else policy)


async def _fetch(settings: Settings, url: str, policy: AddressPolicy) -> Document | Failure:
    from evidencekit.core.resilience import Guard
    from evidencekit.net.fetcher import Fetcher
    from evidencekit.net.pages import PageReader

    fetcher = Fetcher(policy, Guard(settings.max_retries, settings.retry_backoff), settings.fetch_timeout)
    try:
        page = await PageReader(fetcher).read(url)
    finally:
        await fetcher.close()
    return page if isinstance(page, Failure) else page.document


async def verify_report(
    settings: Settings, store: RunStore, markdown: str, *, live: bool = False, readable: list[str] | None = None
) -> Verification:
    citations = citations_in(markdown)
    hashes = list(dict.fromkeys(cited.sha256 for cited in citations))[:5]
    runs = [run for sha256 in hashes for run in await asyncio.to_thread(store.citing, sha256)]
    results = [run.result for run in runs if run.result]
    outcome = await asyncio.to_thread(verify, markdown, results, store.snapshot)
    if live:
        policy = AddressPolicy(tuple(settings.allow_private_hosts))
        policy = policy.allowing(source for run in runs if readable is None for source in run.request.sources)
        outcome.problems += await _live_problems(settings, citations, results, policy, readable)
    return outcome


async def _live_problems(
    settings: Settings,
    citations: list[Citation],
    results: list[Result],
    policy: AddressPolicy,
    readable: list[str] | None,
) -> list[str]:
    """Only what a run really read is opened again: a report file cannot send this anywhere new."""
    recorded = {(item.id, item.sha256): item for result in results for item in result.evidence}
    pages: dict[tuple[str, ...], Document | Failure] = {}
    problems = []
    for cited in citations:
        if (item := recorded.get((cited.id, cited.sha256))) is None:
            continue
        key = (item.url, *item.steps)
        if key not in pages:
            pages[key] = await _reread(settings, item, policy, readable)
        if isinstance(page := pages[key], Failure):
            problems.append(f"[{cited.id}] {item.url} could not be read now ({page})")
        elif squeeze(cited.quote) not in squeeze(page.text):
            problems.append(f"[{cited.id}] {item.url} has changed: the quote is no longer there")
    return problems


async def _reread(
    settings: Settings, item: Evidence, policy: AddressPolicy, readable: list[str] | None
) -> Document | Failure:
    if item.via == "browser":
        from research_assistant.browser_tool import job_for, wanted_browser

        tool = wanted_browser(settings)
        return tool if isinstance(tool, Failure) else await tool.revisit(item.steps, job_for(settings, policy))
    try:
        return await (
            _fetch(settings, item.url, policy) if parse_url(item.url) else read_source(settings, item.url, readable)
        )
    except UsageError as error:
        return Failure("not_found", str(error))
