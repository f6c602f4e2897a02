"""A bounded crawl of one site into an index, the most promising links first."""

import asyncio
import heapq
import html
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from evidencekit.clock import stamp
from evidencekit.documents import Link
from evidencekit.documents.reader import format_of
from evidencekit.net.pages import NOT_MODIFIED, Page, PageReader
from evidencekit.net.policy import parse_url
from evidencekit.net.transport import Response
from evidencekit.outcomes import Unread
from evidencekit.retrieval.index import PassageIndex
from evidencekit.retrieval.ranking import rank
from evidencekit.retrieval.terms import words

FRESH_FOR = timedelta(hours=1)
_ALWAYS_RECHECKED = 25  # the pages that match the question best, however fresh
_NEIGHBOURS = 20  # pages read beside a single page that was given
_ASSET = re.compile(
    r"\.(?:css|js|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|mp[34]|webm|zip|tar|t?gz|bz2|xz|exe|msi|dmg|deb|rpm"
    r"|whl|iso|epub|xml|json|py|inv)$|/_sources/|/(?:log|sign)[-_]?(?:in|out|up)/?$|/delete\b",
    re.I,
)


@dataclass
class Crawl:
    read: int = 0
    unread: list[Unread] = field(default_factory=list)
    left: int = 0  # addresses that were known when a limit was reached
    flagged: list[str] = field(default_factory=list)  # pages that hide instructions aimed at an agent


class Crawler:
    """An address that names a file gets that page and its neighbours; any other gets everything below it."""

    def __init__(self, reader: PageReader, index: PassageIndex, start: str, question: str) -> None:
        self._reader, self._index, self._question = reader, index, question
        self._start = start.partition("#")[0]
        self._wanted = words(question)
        self._known = index.entries()
        self._queue: list[tuple[float, int, str]] = []
        self._seen = {_canonical(self._start)}
        self._recheck = {self._start}
        self._kept: set[str] = set()
        self._scope, self._single = _scope(self._start)
        self.result = Crawl()

    async def run(self, pages: int, seconds: float, progress: Callable[[int], None] = lambda count: None) -> Crawl:
        deadline = time.monotonic() + seconds
        ranking = await asyncio.to_thread(rank, [self._index], self._question)
        likely = dict.fromkeys([*(hit.entry.key for hit in ranking.hits), *self._known])
        self._recheck.update(list(likely)[:_ALWAYS_RECHECKED])
        await self._visit(self._start)
        if not self._single and not any(item.reason in ("dns", "connection", "tls") for item in self.result.unread):
            for url in await self._sitemap():
                self._offer(Link(url, ""))
        budget = (min(pages, _NEIGHBOURS) if self._single else pages) - 1
        running: set[asyncio.Task[None]] = set()
        try:
            while running or (self._queue and budget > 0 and time.monotonic() < deadline):
                while self._queue and budget > 0 and len(running) < 6 and time.monotonic() < deadline:
                    running.add(asyncio.create_task(self._visit(heapq.heappop(self._queue)[2])))
                    budget -= 1
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
                progress(self.result.read)
        finally:
            for task in running:
                task.cancel()
        await asyncio.to_thread(self._index.remove, self._known.keys() - self._kept)
        self.result.left = 0 if self._single else len(self._queue)
        self.result.unread.sort(key=lambda item: item.url)
        return self.result

    async def _visit(self, url: str) -> None:
        entry, now = self._known.get(url), self._reader.clock()
        fresh = entry and url not in self._recheck and entry.accessed_at > stamp(now - FRESH_FOR)
        page = NOT_MODIFIED if fresh else await self._reader.read(url, entry.fingerprint if entry else "")
        if isinstance(page, Page):
            final, links = page.document.url, page.document.links
            if _canonical(final) != _canonical(url) and _canonical(final) in self._seen:
                return
            self.result.flagged += [final] * ("injection" in page.document.traits)
            await asyncio.to_thread(self._index.put, url, page.document, page.validators)
        elif page is NOT_MODIFIED and entry:
            final, links = entry.url, await asyncio.to_thread(self._index.links, url)
            if not fresh:
                await asyncio.to_thread(self._index.touch, url, stamp(now))
        else:
            self.result.unread.append(Unread.of(url, page))
            return
        self._kept.add(url)
        self._seen.add(_canonical(final))
        self.result.read += 1
        if url == self._start and not _canonical(final).startswith(self._scope):
            self._scope, self._single = _scope(final)
        if url == self._start or not self._single:
            for link in links:
                self._offer(link)

    def _offer(self, link: Link) -> None:
        key = _canonical(link.url)
        below = key == self._scope or key.startswith((self._scope + "/", self._scope + "?"))
        if key in self._seen or not below or _ASSET.search(key.partition("?")[0]) or len(self._seen) > 50_000:
            return
        self._seen.add(key)
        if self._reader.fetcher.policy.check(link.url) is None:
            named = words(f"{link.text} {unquote(key[len(self._scope) :])}")
            heapq.heappush(self._queue, (-len(named & self._wanted) + 0.5 * ("?" in key), len(self._seen), link.url))

    async def _sitemap(self) -> list[str]:
        fetcher = self._reader.fetcher
        maps = [*(await fetcher.robots(self._scope)).sitemaps, self._scope + "/sitemap.xml"]
        maps.append(urljoin(self._scope, "/sitemap.xml"))
        asked: set[str] = set()
        pages: list[str] = []
        while maps and len(asked) < 8:
            if (url := maps.pop(0)) in asked:
                continue
            asked.add(url)
            if isinstance(response := await fetcher.get(url), Response):
                body = response.body
                with suppress(zlib.error):
                    body = zlib.decompressobj(31).decompress(body, 50 * 2**20)
                found = re.findall(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)", body.decode("utf-8", "replace"))
                (maps if b"<sitemapindex" in body[:2000] else pages).extend(map(html.unescape, found))
        return pages


def _canonical(url: str) -> str:
    parsed = parse_url(url)
    return re.sub(r"/(?:index\.html?)?$", "", str(parsed.with_fragment(None))) if parsed else ""


def _scope(start: str) -> tuple[str, bool]:
    name = PurePosixPath(urlsplit(start).path).name
    is_file = bool(format_of(name) or name.endswith((".php", ".aspx", ".jsp")))
    base = urljoin(start, ".") if is_file else start.partition("?")[0]
    return _canonical(base), is_file and not name.startswith("index.")
