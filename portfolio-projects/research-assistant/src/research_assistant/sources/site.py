"""A page or a site on the web."""

import asyncio
from collections.abc import Sequence

from evidencekit.retrieval.crawl import Crawler
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.findings import Notice
from research_assistant.sources.base import Haul
from research_assistant.sources.indexed import IndexedSource

_LISTED_FLAGS = 8


def index_name(url: str, include_domains: Sequence[str] = (), exclude_domains: Sequence[str] = ()) -> str:
    """Name a site's index. A crawl that is kept to some domains has one of its own."""
    return url + repr([list(include_domains), list(exclude_domains)])


class Site(IndexedSource):
    """A site, crawled as far as the request's depth allows. Only pages that this crawl confirmed are searched."""

    schemes = ("http", "https")

    def _index_name(self) -> str:
        request = self._setup.request
        return index_name(self._place, request.include_domains, request.exclude_domains)

    async def _fill(self, index: PassageIndex) -> tuple[Haul, int]:
        url, request = self._place, self._setup.request

        def progress(count: int) -> None:
            self._setup.journal.progress("indexing", source=url, done=count, total=None)

        crawler = Crawler(self._setup.reader, index, url, request.question)
        crawl = await crawler.run(request.limits.site_pages, request.limits.site_seconds, progress)
        haul = Haul([await asyncio.to_thread(index.only, crawl.confirmed)], unread=crawl.unread)
        if crawl.read:
            haul.leads.append(url)
        haul.leads += [item.url for item in crawl.unread if item.reason == "needs_browser"]
        haul.notices += [Notice("injection", page) for page in crawl.flagged[:_LISTED_FLAGS]]
        if crawl.left:
            haul.notices.append(Notice("crawl_limit", url, detail=str(crawl.left)))
        return haul, crawl.read
