"""A bounded crawl of one site into an index, the most promising links first."""

import asyncio
import heapq
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import Unread
from evidencekit.documents import Link
from evidencekit.documents.formats import file_name, format_of
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.net.addresses import parse_url
from evidencekit.net.pages import NOT_MODIFIED, Page, PageReader
from evidencekit.net.sitemaps import listed_pages
from evidencekit.retrieval.index import Entry, PassageIndex
from evidencekit.retrieval.ranking import rank

FRESH_FOR = timedelta(hours=1)
_ALWAYS_RECHECKED = 25  # the pages that match the question best, however fresh
_NEIGHBOURS = 20  # pages read beside a single page that was given
_AT_ONCE = 6
_MOST_SEEN = 50_000  # addresses
_QUERY_PENALTY = 0.5  # of one shared word: an address with a query is usually a variant of another
_NOT_A_PAGE = pattern("pages.not_a_page")
_FRONT_PAGE = re.compile(r"/(?:index\.html?)?$")
_SITE_IS_DOWN = {"dns", "connection", "tls"}
_WITHDRAWN = {"http_404", "http_410", "soft_404", "robots"}  # any other failure may pass


@dataclass
class Crawl:
    """How a crawl went."""

    read: int = 0
    unread: list[Unread] = field(default_factory=list)
    left: int = 0  # addresses that were known when a limit was reached
    flagged: list[str] = field(default_factory=list)  # pages that hide instructions aimed at an agent
    confirmed: set[str] = field(default_factory=set)  # the keys of the pages that it read or found unchanged


class _Waiting(NamedTuple):
    rank: float  # the lowest goes first
    order: int
    url: str


class Crawler:
    """Reads a site into an index.

    An address that names a file gets that page and its neighbours; any other gets everything below it.

    The index is a cache. A page leaves it only when the site says that it is gone, so search
    `index.only(crawl.confirmed)` to quote nothing but what this crawl has seen.
    """

    def __init__(self, reader: PageReader, index: PassageIndex, start: str, question: str) -> None:
        self._reader = reader
        self._index = index
        self._question = question
        self._wanted = words(question)
        self._start = start.partition("#")[0]
        self._scope, self._single = _scope(self._start)
        self._cached: dict[str, Entry] = {}
        self._queue: list[_Waiting] = []
        self._seen = {_canonical(self._start)}
        self._recheck = {self._start}
        self.result = Crawl()

    async def run(self, pages: int, seconds: float, progress: Callable[[int], None] = lambda count: None) -> Crawl:
        """Read at most `pages` pages, starting none after `seconds`."""
        deadline = time.monotonic() + seconds
        await asyncio.to_thread(self._consult_cache)
        await self._visit(self._start)
        is_down = any(item.reason in _SITE_IS_DOWN for item in self.result.unread)
        if not self._single and not is_down:
            for url in await listed_pages(self._reader.fetcher, self._scope):
                self._offer(Link(url, ""))
        budget = min(pages, _NEIGHBOURS) if self._single else pages
        await self._drain(budget - 1, deadline, progress)
        self.result.left = 0 if self._single else len(self._queue)
        self.result.unread.sort(key=lambda item: item.url)
        return self.result

    def _consult_cache(self) -> None:
        self._cached = self._index.entries()
        best = [hit.entry.key for hit in rank([self._index], self._question).hits]
        likely = list(dict.fromkeys([*best, *self._cached]))
        self._recheck.update(likely[:_ALWAYS_RECHECKED])

    async def _drain(self, budget: int, deadline: float, progress: Callable[[int], None]) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while self._queue and budget > 0 and len(running) < _AT_ONCE and time.monotonic() < deadline:
                    running.add(asyncio.create_task(self._visit(heapq.heappop(self._queue).url)))
                    budget -= 1
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
                progress(self.result.read)
        finally:
            for task in running:
                task.cancel()

    async def _visit(self, url: str) -> None:
        entry = self._cached.get(url)
        if entry and entry.is_outdated:
            entry = None
        if entry and self._is_fresh(entry):
            await self._reuse(entry)
            return
        page = await self._reader.read(url, entry.fingerprint if entry else "")
        if isinstance(page, Page):
            await self._store(url, page)
        elif entry and page is NOT_MODIFIED:
            await asyncio.to_thread(self._index.touch, url, stamp(self._reader.clock()))
            await self._reuse(entry)
        else:
            self.result.unread.append(Unread.of(url, page))
            if url in self._cached and page.reason in _WITHDRAWN:
                await asyncio.to_thread(self._index.remove, [url])

    def _is_fresh(self, entry: Entry) -> bool:
        return entry.key not in self._recheck and entry.accessed_at > stamp(self._reader.clock() - FRESH_FOR)

    async def _store(self, url: str, page: Page) -> None:
        final = page.document.url
        redirected = _canonical(final) != _canonical(url)
        if redirected and _canonical(final) in self._seen:
            return
        if "injection" in page.document.traits:
            self.result.flagged.append(final)
        await asyncio.to_thread(self._index.put, url, page.document, page.validators)
        self._confirm(url, final, page.document.links)

    async def _reuse(self, entry: Entry) -> None:
        links = await asyncio.to_thread(self._index.links, entry.key)
        self._confirm(entry.key, entry.url, links)

    def _confirm(self, url: str, final: str, links: list[Link]) -> None:
        self.result.read += 1
        self.result.confirmed.add(url)
        self._seen.add(_canonical(final))
        is_start = url == self._start
        if is_start and not _canonical(final).startswith(self._scope):
            self._scope, self._single = _scope(final)
        if is_start or not self._single:
            for link in links:
                self._offer(link)

    def _offer(self, link: Link) -> None:
        key = _canonical(link.url)
        in_scope = key == self._scope or key.startswith((f"{self._scope}/", f"{self._scope}?"))
        if key in self._seen or not in_scope or len(self._seen) > _MOST_SEEN:
            return
        if _NOT_A_PAGE.search(key.partition("?")[0]):
            return
        self._seen.add(key)
        if self._reader.fetcher.policy.check(link.url) is None:
            heapq.heappush(self._queue, _Waiting(-self._promise(link, key), len(self._seen), link.url))

    def _promise(self, link: Link, key: str) -> float:
        path = unquote(key.removeprefix(self._scope))
        shared = len(words(f"{link.text} {path}") & self._wanted)
        return shared - _QUERY_PENALTY if "?" in key else shared


def _canonical(url: str) -> str:
    parsed = parse_url(url)
    return _FRONT_PAGE.sub("", str(parsed.with_fragment(None))) if parsed else ""


def _scope(start: str) -> tuple[str, bool]:
    """Return the address that the crawl stays below, and whether only one page was asked for."""
    name = file_name(start)
    is_file = bool(format_of(name) or name.endswith((".php", ".aspx", ".jsp")))
    base = urljoin(start, ".") if is_file else start.partition("?")[0]
    return _canonical(base), is_file and not name.startswith("index.")
