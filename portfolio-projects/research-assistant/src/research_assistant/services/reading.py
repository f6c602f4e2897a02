"""Reading one document, and verifying a report: the two jobs beside research."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import squeeze
from evidencekit.documents import Document, read_file
from evidencekit.models.local.models import LocalModels
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings
from research_assistant.domain.places import is_url, scheme_of
from research_assistant.domain.result import Result
from research_assistant.domain.run import Run
from research_assistant.report.verify import Citation, Verification, author_of, citations_in, digests_in, verify
from research_assistant.services.intake import locate
from research_assistant.services.wiring.network import address_policy, page_reader
from research_assistant.store.runs import RunRepository

_DIGESTS_TRIED = 20  # to find the run that wrote a report


async def read_source(settings: Settings, source: str, readable: list[str] | None = None) -> Document | Failure:
    """Read a file or a page. A remote caller gets only `readable` folders, and no private host that is not allowed."""
    place = locate(source, readable)
    if is_url(place):
        policy = address_policy(settings)
        return await _fetch(settings, place, policy.allowing([place]) if readable is None else policy)
    if Path(place).is_dir():
        raise UsageError(f"{source} is a folder; give one file")
    return await asyncio.to_thread(read_file, Path(place))


async def read_for_caller(settings: Settings, source: str, readable: list[str]) -> Document:
    """Like `read_source`, but a failure is a `UsageError`."""
    document = await read_source(settings, source, readable)
    if isinstance(document, Failure):
        raise UsageError(f"could not read {source} ({document})")
    return document


async def _fetch(settings: Settings, url: str, policy: AddressPolicy) -> Document | Failure:
    reader = page_reader(settings, policy)
    try:
        page = await reader.read(url)
    finally:
        await reader.fetcher.close()
    return page if isinstance(page, Failure) else page.document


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
        citations = citations_in(markdown, author_of(markdown, results))
        outcome.problems += await _Rereader(settings, policy, readable).problems(citations, results)
    return outcome


@dataclass
class _Rereader:
    settings: Settings
    policy: AddressPolicy
    readable: list[str] | None

    async def problems(self, citations: list[Citation], results: list[Result]) -> list[str]:
        """Only what a run really read is opened again: a report file cannot send this anywhere new."""
        recorded = {(item.id, item.sha256): item for result in results for item in result.evidence}
        pages: dict[tuple[str, ...], Document | Failure] = {}
        problems = []
        for cited in citations:
            item = recorded.get((cited.id, cited.sha256))
            if item is None:
                continue
            way_there = (item.url, *item.steps)
            if way_there not in pages:
                pages[way_there] = await self._reread(item)
            page = pages[way_there]
            if isinstance(page, Failure):
                problems.append(f"[{cited.id}] {item.url} could not be read now ({page})")
            elif squeeze(cited.quote) not in squeeze(page.text):
                problems.append(f"[{cited.id}] {item.url} has changed: the quote is no longer there")
        return problems

    async def _reread(self, item: Evidence) -> Document | Failure:
        if item.via == "browser":
            return await self._revisit(item)
        if is_url(item.url):
            return await _fetch(self.settings, item.url, self.policy)
        if scheme_of(item.url) != "file":
            return Failure("unsupported", "--live opens only files and web pages again")
        try:
            return await read_source(self.settings, item.url, self.readable)
        except UsageError as error:
            return Failure("not_found", str(error))

    async def _revisit(self, item: Evidence) -> Document | Failure:
        from research_assistant.services.wiring.browser import job_for, wanted_browser

        tool = wanted_browser(self.settings)
        if isinstance(tool, Failure):
            return tool
        return await tool.revisit(item.steps, job_for(self.settings, self.policy))
