"""Search through a SearXNG server."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.language.scripts import Language
from evidencekit.net.transport import Response
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import country_of, field_of, results_in, send
from research_assistant.sources.search import SearchResult

_ITS_SHARE = 0.8  # of our deadline. SearXNG then answers with what its engines have found so far.
_LIMITER = "its limiter allows 4 JSON requests an hour, so set server.limiter to false in its settings.yml"


@dataclass(frozen=True)
class Searxng:
    """A SearXNG server."""

    url: str
    seconds: float
    engines: tuple[str, ...] = ()
    region: str | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use SEARXNG_URL, SEARXNG_ENGINES and SEARCH_REGION."""
        if settings.searxng_url is None:
            raise UsageError("SEARCH_ENGINE=searxng needs SEARXNG_URL")
        return cls(
            settings.searxng_url, settings.fetch_timeout, tuple(settings.searxng_engines), settings.search_region
        )

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask for the first page of results."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Ask for one page."""
        asked = {"q": query, "format": "json", "pageno": page, "timeout_limit": self.seconds * _ITS_SHARE}
        if self.engines:
            asked["engines"] = ",".join(self.engines)
        if self.region:
            asked["language"] = f"{self.region.partition('-')[2]}-{country_of(self.region)}"
        address = f"{self.url.removesuffix('/search')}/search?{urlencode(asked)}"
        response = await send(address, self.seconds, {"Accept-Language": language})
        return response if isinstance(response, Failure) else _read_searxng(response)


def _read_searxng(response: Response) -> list[SearchResult] | Failure:
    if response.status == 403:
        return Failure("http_403", "SearXNG refused; add json to search.formats in its settings.yml")
    if response.status in (202, 429):
        detail = f"SearXNG answered {response.status}; {_LIMITER}"
        return Failure("rate_limited", detail, True, response.failure().retry_after)
    if response.status >= 300:
        return response.failure()
    body = response.json()
    results = field_of(body, "results")
    if results == [] and body.get("unresponsive_engines"):
        return Failure("search_failed", "none of SearXNG's engines answered", transient=True)
    return results_in("SearXNG", results, "url", "content")
