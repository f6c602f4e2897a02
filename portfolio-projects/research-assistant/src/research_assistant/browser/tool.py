"""The tool's jobs. One page failing never stops the others, and a crash is retried once in a new Chromium."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Self, TypeVar

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.core.text import clip, squeeze
from evidencekit.documents import Document
from evidencekit.models.fence import DATA_RULE, fence
from research_assistant.browser.chromium import Chromium
from research_assistant.browser.explorer import Explorer, flags_of
from research_assistant.browser.job import BrowserOptions, Job
from research_assistant.browser.moves import make
from research_assistant.browser.session import Session, isolated
from research_assistant.browser.tab import Tab

T = TypeVar("T")
_LANES = 5  # tabs that one job keeps open; each reads its pages in turn, and so keeps its renderer


def format_evidence_for_prompt(evidences: Sequence[Evidence]) -> str:
    fenced = [
        fence(item.id or number, f"{item.title}\nURL: {item.url}\nAccessed: {item.accessed_at}\n{item.text}")
        for number, item in enumerate(evidences, 1)
    ]
    return "\n".join([DATA_RULE, *fenced]) if fenced else ""


class BrowserTool:
    """Pass a `Job` to set one job's limits, and to learn what it could not read."""

    format_evidence_for_prompt = staticmethod(format_evidence_for_prompt)

    def __init__(self, options: BrowserOptions, new_job: Callable[[], Job]) -> None:
        self.chromium = Chromium(options)
        self.new_job = new_job

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self.shut_down)

    def shut_down(self) -> None:
        self.chromium.shut_down()

    async def extract_from_page(self, url: str, job: Job | None = None) -> Evidence | Failure:
        """The page's visible text, whole, as one piece of evidence."""

        async def extract(tab: Tab, url: str) -> Evidence | Failure:
            page = await tab.open(url)
            if isinstance(page, Failure) or not page.blocks:
                return page if isinstance(page, Failure) else Failure("empty", "it holds no text")
            whole = Evidence(
                page.url, page.title, page.text, page.accessed_at, page.sha256, "browser", snapshot=page.text
            )
            return replace(
                whole, steps=[f"open {url}"], flags=flags_of(page), screenshot=await tab.photograph(page.text[:300])
            )

        return (await self._each([url], job or self.new_job(), extract))[0]

    async def browse_for_evidence(
        self, query: str, urls: Sequence[str], max_pages: int = 2, job: Job | None = None
    ) -> list[Evidence]:
        """The passage that best answers `query` in each of the first `max_pages` pages that may be opened."""
        job = job or self.new_job()
        refusals = {url: job.scope.refusal(url) for url in urls}
        job.unread += [Unread.of(url, refusal) for url, refusal in refusals.items() if refusal]
        allowed = [url for url, refusal in refusals.items() if not refusal][: max(0, max_pages)]
        return await self._explore(SubQuestion(query), allowed, 1, job)

    async def deep_browse(self, query: str | SubQuestion, start_url: str, job: Job | None = None) -> list[Evidence]:
        """Follow links, turn pages, open tabs and search the site, within the job's steps."""
        job = job or self.new_job()
        return await self._explore(
            SubQuestion(query) if isinstance(query, str) else query, [start_url], job.max_steps, job
        )

    async def rendered_html(self, url: str, job: Job | None = None) -> tuple[str, str] | Failure:
        """The final URL and the markup after scripts have run, for a caller with selectors of its own."""

        async def render(tab: Tab, url: str) -> tuple[str, str] | Failure:
            page = await tab.open(url)
            markup = page if isinstance(page, Failure) else await tab.bounded(tab.page.content)
            return markup if isinstance(markup, Failure) else (tab.page.url, markup)

        return (await self._each([url], job or self.new_job(), render))[0]

    async def revisit(self, steps: Sequence[str], job: Job | None = None) -> Document | Failure:
        """The page as it is now, reached by the steps that some evidence recorded."""
        start = max(at for at, step in enumerate(steps) if step.startswith("open "))

        async def replay(tab: Tab, url: str) -> Document | Failure:
            page = await tab.open(url)
            for step in steps[start + 1 :]:
                page = page if isinstance(page, Failure) else await make(tab, step)
            return page

        return (await self._each([steps[start].removeprefix("open ")], job or self.new_job(), replay))[0]

    async def _explore(self, part: SubQuestion, urls: list[str], steps: int, job: Job) -> list[Evidence]:
        found = await self._each(urls, job, lambda tab, url: Explorer(tab, part, steps).explore(url))
        return [item for evidence in found if not isinstance(evidence, Failure) for item in evidence]

    async def _each(
        self, urls: list[str], job: Job, work: Callable[[Tab, str], Awaitable[T | Failure]]
    ) -> list[T | Failure]:
        results: dict[str, T | Failure] = {url: refusal for url in urls if (refusal := job.scope.refusal(url))}
        waiting = [url for url in urls if url not in results]
        for last_try in (False, True):
            if waiting:
                await self.chromium.call(self._batch(list(waiting), job, work, results))
            waiting = [url for url in waiting if isinstance(result := results[url], Failure) and result.transient]
            crashed = [
                url for url in waiting if isinstance(result := results[url], Failure) and result.reason == "crashed"
            ]
            if crashed and not last_try:
                job.stopped.append(Unread(crashed[0], "crashed", "the browser crashed, and was restarted"))
        job.unread += [Unread.of(url, result) for url in urls if isinstance(result := results[url], Failure)]
        return [results[url] for url in urls]

    async def _batch(
        self,
        urls: list[str],
        job: Job,
        work: Callable[[Tab, str], Awaitable[T | Failure]],
        results: dict[str, T | Failure],
    ) -> None:
        unfinished = set(urls)

        async def lane(session: Session) -> None:
            async with self.chromium.tabs:
                tab = Tab(session)
                while urls:
                    url = urls.pop(0)
                    results[url] = await work(tab, url)
                    unfinished.discard(url)
                await tab.close()

        browser = None
        try:
            browser = await self.chromium.browser()
            async with isolated(browser, job) as session, asyncio.TaskGroup() as lanes:
                for _ in range(min(_LANES, len(urls))):
                    lanes.create_task(lane(session))
        except Exception as error:  # a degradation boundary: the research goes on without these pages
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            said = clip(squeeze(str(cause).split("\n")[0]), 120)
            failure = (
                Failure("crashed", said, transient=True)
                if browser
                else Failure("no_start", "the browser would not start")
            )
            results |= dict.fromkeys(unfinished, failure)
