"""Search through a SearXNG server."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.language.scripts import Language
from evidencekit.net.transport import Response
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import field_of, results_in, send
from research_assistant.sources.search import SearchResult


@dataclass(frozen=True)
class Searxng:
    """A SearXNG server."""

    url: str
    seconds: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use SEARXNG_URL."""
        if settings.searxng_url is None:
            raise UsageError("SEARCH_ENGINE=searxng needs SEARXNG_URL")
        return cls(settings.searxng_url, settings.fetch_timeout)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask for the first page of results."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Ask for one page."""
        parameters = urlencode({"q": query, "format": "json", "pageno": page})
        address = f"{self.url.removesuffix('/search')}/search?{parameters}"
        response = await send(address, self.seconds, {"Accept-Language": language})
        return response if isinstance(response, Failure) else _read_searxng(response)


def _read_searxng(response: Response) -> list[SearchResult] | Failure:
    if response.status == 403:
        return Failure("http_403", "SearXNG refused; add json to search.formats in its settings.yml")
    if response.status in (202, 429):
        return Failure("rate_limited", f"SearXNG answered {response.status}", True, response.failure().retry_after)
    if response.status >= 300:
        return response.failure()
    body = response.json()
    results = field_of(body, "results")
    if results == [] and body.get("unresponsive_engines"):
        return Failure("search_failed", "none of SearXNG's engines answered", transient=True)
    return results_in("SearXNG", results, "url", "content")
