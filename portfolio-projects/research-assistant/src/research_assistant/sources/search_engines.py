"""The built-in search engines: ddgs and SearXNG."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import clip, one_line
from evidencekit.core.threads import abandonable
from evidencekit.language.scripts import Language
from evidencekit.net.transport import Response, Transport
from research_assistant.config import Settings
from research_assistant.sources.search import SearchResult

_MOST_RESULTS = 100
_REGIONS = {"en": "us-en", "zh": "cn-zh"}


def _results(items: list[Any], url: str, snippet: str) -> list[SearchResult]:
    """Read an engine's results. `url` and `snippet` are what it calls those fields."""

    def text(item: dict[str, Any], name: str) -> str:
        return one_line(str(item.get(name) or ""))

    usable = [item for item in items[:_MOST_RESULTS] if isinstance(item, dict) and item.get(url)]
    return [SearchResult(text(item, url), text(item, "title"), text(item, snippet)) for item in usable]


@dataclass(frozen=True)
class Ddgs:
    """Several public engines, through the ddgs library. It needs no key."""

    seconds: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use FETCH_TIMEOUT."""
        return cls(settings.fetch_timeout)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Search in a thread, since the library blocks."""
        return await abandonable(lambda: self._search(query, _REGIONS[language]))

    def _search(self, query: str, region: str) -> list[SearchResult] | Failure:
        import ddgs
        from ddgs.exceptions import DDGSException

        try:
            found = ddgs.DDGS(timeout=max(1, int(self.seconds / 2))).text(query, region=region, max_results=20)
        except DDGSException as error:  # it raises alike for no results, throttling and no network
            detail = f"nothing came back, possibly throttled or offline ({clip(str(error), 80)})"
            return Failure("search_failed", detail, transient=True)
        return _results(found, "href", "body")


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
        parameters = urlencode({"q": query, "format": "json", "pageno": 1})
        address = f"{self.url.removesuffix('/search')}/search?{parameters}"
        transport = Transport()
        try:
            response = await transport.send(address, seconds=self.seconds, headers={"Accept-Language": language})
        finally:
            await transport.close()
        return response if isinstance(response, Failure) else _read_searxng(response)


def _read_searxng(response: Response) -> list[SearchResult] | Failure:
    if response.status == 403:
        return Failure("http_403", "SearXNG refused; add json to search.formats in its settings.yml")
    if response.status in (202, 429):
        return Failure("rate_limited", f"SearXNG answered {response.status}", True, response.failure().retry_after)
    if response.status >= 300:
        return response.failure()
    body = response.json()
    if not isinstance(body, dict) or not isinstance(body.get("results"), list):
        return Failure("search_failed", "SearXNG's answer was not a list of results", transient=True)
    if not body["results"] and body.get("unresponsive_engines"):
        return Failure("search_failed", "none of SearXNG's engines answered", transient=True)
    return _results(body["results"], "url", "content")
