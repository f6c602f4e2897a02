"""Papers from arXiv's query API, which answers in Atom."""

import asyncio
import io
import time
from typing import Any
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure
from evidencekit.documents.model import Document
from evidencekit.net.transport import Response
from research_assistant.sources.base import Setup
from research_assistant.sources.catalogues.papers import PAGE, PaperCatalogue
from research_assistant.sources.engines.exchange import refusal, send

_PAUSE = 3.0  # seconds between requests, and one at a time, as its terms of use ask


class Arxiv(PaperCatalogue):
    """`arxiv://`"""

    name = "arXiv"
    schemes = ("arxiv",)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._turn = asyncio.Lock()
        self._next_at = 0.0

    async def _page(self, keywords: list[str], page: int) -> list[Document] | Failure:
        terms = [f"all:{word}" for word in keywords]
        papers = await self._query(" AND ".join(terms), page)
        if papers == [] and len(terms) > 1:
            return await self._query(" OR ".join(terms), page)
        return papers

    async def _query(self, query: str, page: int) -> list[Document] | Failure:
        settings = self._setup.settings
        asked = {"search_query": query, "start": (page - 1) * PAGE, "max_results": PAGE, "sortBy": "relevance"}
        async with self._turn:
            await asyncio.sleep(self._next_at - time.monotonic())
            response = await send(f"{settings.arxiv_url}/api/query?{urlencode(asked)}", settings.fetch_timeout, None)
            self._next_at = time.monotonic() + _PAUSE
        return response if isinstance(response, Failure) else await asyncio.to_thread(self._read, response)

    def _read(self, response: Response) -> list[Document] | Failure:
        import feedparser

        feed = feedparser.parse(io.BytesIO(response.body))
        errors = [entry.get("summary") for entry in feed.entries if "/api/errors" in entry.get("id", "")]
        if errors:
            return refusal(self.name, response, errors[0], "", final="bad_query")
        if response.status != 200:
            return refusal(self.name, response, "", "", final=None)
        if not feed.get("version"):
            return Failure("search_failed", "arXiv's answer was not a feed", transient=True)
        return [self._entry(entry) for entry in feed.entries if "/abs/" in entry.get("id", "")]

    def _entry(self, entry: Any) -> Document:
        details = {
            "authors": " and ".join(author.get("name", "") for author in entry.get("authors", [])),
            "published": entry.get("published", "")[:10],
            "venue": entry.get("arxiv_journal_ref", ""),
            "doi": entry.get("arxiv_doi", ""),
            "arxiv": entry["id"].partition("/abs/")[2],
        }
        pdf = next((link.get("href", "") for link in entry.get("links", []) if link.get("title") == "pdf"), "")
        return self._paper(entry["id"], entry.get("title", ""), entry.get("summary", ""), details, pdf)
