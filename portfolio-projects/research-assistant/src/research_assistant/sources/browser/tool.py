"""The tool's jobs. One page failing never stops the others, and a crash is retried once in a new Chromium."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Self, TypeVar

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread, innermost
from evidencekit.documents import Document
from evidencekit.models.fence import DATA_RULE, fence
from research_assistant.sources.browser.chromium import Chromium
from research_assistant.sources.browser.explorer import Explorer, flags_of
from research_assistant.sources.browser.job import BrowserOptions, Job
from research_assistant.sources.browser.moves import make
from research_assistant.sources.browser.session import Session, isolated
from research_assistant.sources.browser.tab import Tab, first_line

log = logging.getLogger(__name__)
T = TypeVar("T")
_HIGHLIGHTED = 300  # characters of a whole page
_LANES = 5  # tabs that one job keeps open; each reads its pages in turn, and so keeps its renderer


def format_evidence_for_prompt(evidences: Sequence[Evidence]) -> str:
    """Write evidence for a model to read, fenced as data, each with its address and time."""
    fenced = [
        fence(item.id or number, f"{item.title}\nURL: {item.url}\nAccessed: {item.accessed_at}\n{item.text}")
        for number, item in enumerate(evidences, 1)
    ]
    return "\n".join([DATA_RULE, *fenced]) if fenced else ""


class BrowserTool:
    """Reads and explores pages in a real browser.

    Pass a `Job` to set one job's limits, and to learn what it could not read.
    """

    format_evidence_for_prompt = staticmethod(format_evidence_for_prompt)

    def __init__(self, options: BrowserOptions, new_job: Callable[[], Job]) -> None:
        self.chromium = Chromium(options)
        self.new_job = new_job

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Stop the browser, without holding up the event loop."""
        await asyncio.to_thread(self.shut_down)

    def shut_down(self) -> None:
        """Stop the browser."""
        self.chromium.shut_down()

    async def extract_from_page(self, url: str, job: Job | None = None) -> Evidence | Failure:
        """Return the page's visible text, whole, as one piece of evidence."""
        return await self._one(url, job, _extract)

    async def browse_for_evidence(
        self, query: str, urls: Sequence[str], max_pages: int = 2, job: Job | None = None
    ) -> list[Evidence]:
        """Return the passage that best answers `query` in each of the first `max_pages` pages that may be opened."""
        job = job or self.new_job()
        allowed = []
        for url in dict.fromkeys(urls):
            if refusal := job.scope.refusal(url):
                job.unread.append(Unread.of(url, refusal))
            else:
                allowed.append(url)
        return await self._explore(SubQuestion(query), allowed[: max(0, max_pages)], 1, job)

    async def deep_browse(self, query: str | SubQuestion, start_url: str, job: Job | None = None) -> list[Evidence]:
        """Follow links, turn pages, open tabs and search the site, within the job's steps."""
        job = job or self.new_job()
        part = SubQuestion(query) if isinstance(query, str) else query
        return await self._explore(part, [start_url], job.max_steps, job)

    async def rendered_html(self, url: str, job: Job | None = None) -> tuple[str, str] | Failure:
        """Return the final URL and the markup after scripts have run, for a caller with selectors of its own."""
        return await self._one(url, job, _render)

    async def try_out(self) -> str | Failure:
        """Start the browser, have it run a script in a blank page, and say which browser it is."""
        from playwright.async_api import Error

        async def work() -> str:
            browser = await self.chromium.browser()
            page = await browser.new_page()
            await page.evaluate("document.title")
            await page.close()
            return f"Chromium {browser.version} ran a page"

        try:
            return await self.chromium.call(work())
        except (Error, OSError) as error:
            return Failure("crashed", f"it did not start ({first_line(str(error))})")

    async def revisit(self, steps: Sequence[str], job: Job | None = None) -> Document | Failure:
        """Return the page as it is now, reached by the steps that some evidence recorded."""
        last_opening = max(at for at, step in enumerate(steps) if step.startswith("open "))

        async def replay(tab: Tab, url: str) -> Document | Failure:
            page = await tab.open(url)
            for step in steps[last_opening + 1 :]:
                if isinstance(page, Failure):
                    break
                page = await make(tab, step)
            return page

        return await self._one(steps[last_opening].removeprefix("open "), job, replay)

    async def _one(self, url: str, job: Job | None, work: Callable[[Tab, str], Awaitable[T | Failure]]) -> T | Failure:
        (result,) = await self._each([url], job or self.new_job(), work)
        return result

    async def _explore(self, part: SubQuestion, urls: list[str], steps: int, job: Job) -> list[Evidence]:
        found = await self._each(urls, job, lambda tab, url: Explorer(tab, part, steps).explore(url))
        return [item for evidence in found if not isinstance(evidence, Failure) for item in evidence]

    async def _each(
        self, urls: list[str], job: Job, work: Callable[[Tab, str], Awaitable[T | Failure]]
    ) -> list[T | Failure]:
        """Do the work on each address that may be opened, and once more where it failed in a way that may pass."""
        results: dict[str, T | Failure] = {}
        for url in urls:
            if refusal := job.scope.refusal(url):
                results[url] = refusal
        results |= await self._batch([url for url in urls if url not in results], job, work)

        passing = {url: failure for url, failure in _failures(urls, results).items() if failure.transient}
        crashed = [url for url, failure in passing.items() if failure.reason == "crashed"]
        if crashed:
            job.stopped.append(Unread(crashed[0], "crashed", "the browser crashed, and was restarted"))
        results |= await self._batch(list(passing), job, work)

        job.unread += [Unread.of(url, failure) for url, failure in _failures(urls, results).items()]
        return [results[url] for url in urls]

    async def _batch(
        self, urls: list[str], job: Job, work: Callable[[Tab, str], Awaitable[T | Failure]]
    ) -> dict[str, T | Failure]:
        return await self.chromium.call(self._in_lanes(urls, job, work)) if urls else {}

    async def _in_lanes(
        self, urls: list[str], job: Job, work: Callable[[Tab, str], Awaitable[T | Failure]]
    ) -> dict[str, T | Failure]:
        results: dict[str, T | Failure] = {}
        waiting = iter(urls)

        async def lane(session: Session) -> None:
            async with self.chromium.tabs:
                tab = Tab(session)
                for url in waiting:
                    results[url] = await work(tab, url)
                await tab.close()

        failure = Failure("no_start", "the browser would not start")
        browser = None
        try:
            browser = await self.chromium.browser()
            async with isolated(browser, job) as session, asyncio.TaskGroup() as lanes:
                for _ in range(min(_LANES, len(urls))):
                    lanes.create_task(lane(session))
        except Exception as error:  # a boundary: the research goes on without these pages
            log.info("the browser failed", exc_info=True)
            if browser:
                failure = Failure("crashed", first_line(str(innermost(error))), transient=True)
        return {url: results.get(url, failure) for url in urls}


def _failures(urls: list[str], results: Mapping[str, object]) -> dict[str, Failure]:
    in_order = {url: results[url] for url in urls}
    return {url: result for url, result in in_order.items() if isinstance(result, Failure)}


async def _extract(tab: Tab, url: str) -> Evidence | Failure:
    page = await tab.open(url)
    if isinstance(page, Failure):
        return page
    if not page.blocks:
        return Failure("empty", "it holds no text")
    return Evidence(
        page.url,
        page.title,
        page.text,
        page.accessed_at,
        page.sha256,
        "browser",
        steps=[f"open {url}"],
        screenshot=await tab.photograph(page.text[:_HIGHLIGHTED]),
        flags=flags_of(page),
        snapshot=page.text,
    )


async def _render(tab: Tab, url: str) -> tuple[str, str] | Failure:
    page = await tab.open(url)
    if isinstance(page, Failure):
        return page
    markup = await tab.bounded(tab.page.content)
    if isinstance(markup, Failure):
        return markup
    login = tab.job.scope.policy.login_for(tab.page.url)
    return page.url, login.hidden_in(markup) if login else markup
