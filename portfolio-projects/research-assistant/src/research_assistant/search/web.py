"""Search, then really read the results. Branches that want the same page share one fetch."""

import asyncio
from dataclasses import dataclass, field

from evidencekit.answering.queries import search_query
from evidencekit.answering.questions import SubQuestion, site_filters
from evidencekit.core.clock import stamp
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.net.pages import Page, PageReader
from evidencekit.net.policy import host_of, in_domains
from evidencekit.retrieval.index import PassageIndex
from research_assistant.records import Notice, Request
from research_assistant.search.engines import SearchResult, WebSearch
from research_assistant.store.journal import Journal


@dataclass
class Haul:
    """What was gathered for a question, before ranking."""

    indexes: list[PassageIndex] = field(default_factory=list)
    looked: bool = False
    unread: list[Unread] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)
    snippets: list[Evidence] = field(default_factory=list)


class Web:
    def __init__(self, search: WebSearch, reader: PageReader, request: Request, journal: Journal) -> None:
        self._search, self._reader, self._request, self._journal = search, reader, request, journal
        self._pages: dict[str, asyncio.Task[PassageIndex | Failure]] = {}
        self._flagged: set[str] = set()
        self.indexes: list[PassageIndex] = []

    async def close(self) -> None:
        for task in self._pages.values():
            task.cancel()
        await asyncio.gather(*self._pages.values(), return_exceptions=True)
        for index in self.indexes:
            index.close()

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """A `wider` look uses fewer words and reads twice as many results."""
        request = self._request
        filters = site_filters(request.question)
        if not filters and len(request.include_domains) == 1:
            filters = [f"site:{request.include_domains[0]}"]
        query = search_query(part, filters, keywords=5 if wider else None)
        results = await self._search.web_search(query, request.language)
        if isinstance(results, Failure):
            await self._journal.note("search", query=query, failure=str(results))
            return Haul(notices=[Notice("search_failed", query, results.reason, results.detail)])
        await self._journal.note("search", query=query, results=len(results))
        waiting = list({result.url.partition("#")[0]: result for result in results if self._wanted(result)}.items())
        haul = Haul(looked=not waiting)
        wanted = request.limits.pages * (2 if wider else 1)
        for _ in range(2):  # a second helping replaces the pages that failed
            room = wanted - len(haul.indexes)
            batch, waiting = waiting[:room], waiting[room:]
            pages = await asyncio.gather(*(self._page(url) for url, _ in batch))
            for (url, result), page in zip(batch, pages, strict=True):
                self._add(haul, url, result, page)
        return haul

    def _wanted(self, result: SearchResult) -> bool:
        host, request = host_of(result.url), self._request
        sites = [(site[0] == "-", site.partition(":")[2].partition("/")[0]) for site in site_filters(request.question)]
        only = [request.include_domains, [site for negated, site in sites if not negated]]
        never = [*request.exclude_domains, *(site for negated, site in sites if negated)]
        return not in_domains(host, never) and all(not domains or in_domains(host, domains) for domains in only)

    def _add(self, haul: Haul, url: str, result: SearchResult, page: PassageIndex | Failure) -> None:
        if isinstance(page, PassageIndex):
            haul.indexes.append(page)
            haul.leads.append(url)
            haul.notices += [Notice("injection", url)] * (url in self._flagged)
            haul.looked = True
            return
        haul.unread.append(Unread.of(url, page))
        if page.reason == "needs_browser":
            haul.leads.append(url)
            text, now = result.snippet, stamp(self._reader.clock())
            if text:
                haul.snippets.append(Evidence(url, result.title, text, now, digest(text), "snippet", snapshot=text))

    async def _page(self, url: str) -> PassageIndex | Failure:
        if url not in self._pages:
            self._pages[url] = asyncio.create_task(self._read(url))
        return await asyncio.shield(self._pages[url])

    async def _read(self, url: str) -> PassageIndex | Failure:
        page = await self._reader.read(url)
        await self._journal.note("page", url=url, outcome="read" if isinstance(page, Page) else page.reason)
        if isinstance(page, Failure):
            return page
        if "injection" in page.document.traits:
            self._flagged.add(url)
        self.indexes.append(index := PassageIndex())
        await asyncio.to_thread(index.put, url, page.document)
        return index
