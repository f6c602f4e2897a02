"""All of a run's sources behind one question: what do you have on this?"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import select
from evidencekit.core.clock import stamp
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import Failure
from evidencekit.documents import Document, read_file
from evidencekit.language.scripts import language_of
from evidencekit.models.local import LocalModels
from evidencekit.net.pages import PageReader
from evidencekit.retrieval.crawl import Crawler
from evidencekit.retrieval.folder_sync import sync_folder
from evidencekit.retrieval.index import PassageIndex
from research_assistant.records import Found, Notice, Request
from research_assistant.search.web import Haul, Web
from research_assistant.store.journal import Journal


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class Advisor(Protocol):
    """A source that does its own retrieval, such as a knowledge base."""

    async def ask(self, part: SubQuestion, characters: int) -> Found: ...


@dataclass
class Library:
    request: Request
    journal: Journal
    reader: PageReader
    folder: Path  # where indexes are kept
    models: LocalModels | None = None
    web: Web | None = None
    advisor: Advisor | None = None
    breadth: int = 1
    read: Callable[[Path], Document | Failure] = read_file
    _given: Haul = field(default_factory=Haul)
    _opening: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            await asyncio.gather(self._opening, return_exceptions=True)
        if self.web:
            await self.web.close()
        for index in self._given.indexes:
            index.close()

    @property
    def can_widen(self) -> bool:
        return self.web is not None

    async def look(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        for supplied in self.request.supplied:
            if supplied.question == part.text:
                return Found(supplied.evidence, answered=True, looked=True)
        if self.advisor is None:
            return await self._look(part, characters, wider)
        own, advice = await asyncio.gather(
            self._look(part, characters // 2, wider), self.advisor.ask(part, characters // 2)
        )
        return replace(
            own,
            evidence=advice.evidence + (own.evidence if own.answered or not advice.answered else []),
            answered=own.answered or advice.answered,
            missing="" if advice.answered else own.missing,
            looked=own.looked or advice.looked,
            notices=own.notices + advice.notices,
        )

    async def _look(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        await self._open()
        hauls = [self._given, await self.web.gather(part, wider)] if self.web else [self._given]
        indexes = [index for haul in hauls for index in haul.indexes]
        chosen = await asyncio.to_thread(select, indexes, part, characters * self.breadth, self.models)
        notices = [notice for haul in hauls for notice in haul.notices]
        if self.models and self.models.problems:
            notices.append(Notice("lexical_only", detail=self.models.problems[0]))
        asked, held = language_of(part.whole), {language_of(item.quote) for item in chosen.evidence}
        if not chosen.answered and held and asked not in held and not (self.models and self.models.multilingual):
            notices.append(Notice("other_language"))
        now = stamp(self.reader.clock())  # a file that has not changed has just been confirmed
        evidence = [replace(item, accessed_at=now) if item.via == "file" else item for item in chosen.evidence]
        leads = [*(item.url for item in evidence if item.via == "http"), *(url for haul in hauls for url in haul.leads)]
        return Found(
            evidence,
            chosen.answered,
            any(haul.looked for haul in hauls),
            ", ".join(chosen.missing),
            [item for haul in hauls for item in haul.unread],
            notices,
            list(dict.fromkeys(leads)),
            hauls[-1].snippets,
        )

    async def is_withdrawn(self, item: Evidence) -> bool:
        """Whether this run has read the place that `item` came from, and its words are no longer there."""
        await self._open()
        roots = [Path(source).as_uri() for source in self.request.sources if not is_url(source)]
        covered = any(item.url == root or item.url.startswith(root + "/") for root in roots)
        for index in [*self._given.indexes, *(self.web.indexes if self.web else [])]:
            text = await asyncio.to_thread(index.text_at, item.url)
            if text is not None:
                return item.quote not in text
        return covered

    async def _open(self) -> None:
        self._opening = self._opening or asyncio.create_task(self._index_sources())
        await asyncio.shield(self._opening)

    async def _index_sources(self) -> None:
        request = self.request
        for source in request.sources:
            # What a crawl may reach is part of what its index means.
            scope = repr([request.include_domains, request.exclude_domains]) if is_url(source) else ""
            index = await asyncio.to_thread(PassageIndex, self.folder / digest(source + scope)[:24])
            self._given.indexes.append(index)
            count = await (self._crawl(source, index) if is_url(source) else self._sync(Path(source), index))
            self._given.looked |= await asyncio.to_thread(index.size) > 0
            await self.journal.note("indexed", source=source, documents=count)

    async def _sync(self, root: Path, index: PassageIndex) -> int:
        steps = sync_folder(index, root, stamp(self.reader.clock()), self.read)
        state = await asyncio.to_thread(next, steps)
        while await asyncio.to_thread(next, steps, None):
            self.journal.progress("indexing", source=root.name, done=state.done, total=state.total)
        self._given.unread += state.unread
        if not state.total:
            self._given.notices.append(Notice("empty_folder", str(root)))
        return state.total

    async def _crawl(self, url: str, index: PassageIndex) -> int:
        limits = self.request.limits
        crawl = await Crawler(self.reader, index, url, self.request.question).run(
            limits.site_pages,
            limits.site_seconds,
            lambda count: self.journal.progress("indexing", source=url, done=count, total=None),
        )
        self._given.unread += crawl.unread
        self._given.leads += [url] if crawl.read else []
        self._given.leads += [item.url for item in crawl.unread if item.reason == "needs_browser"]
        self._given.notices += [Notice("injection", page) for page in crawl.flagged[:8]]
        if crawl.left:
            self._given.notices.append(Notice("crawl_limit", url, detail=str(crawl.left)))
        return crawl.read
