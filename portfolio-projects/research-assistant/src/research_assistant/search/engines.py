"""`web_search`, through ddgs or SearXNG."""

from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.core.text import clip, printable, squeeze
from evidencekit.core.threads import abandonable
from evidencekit.language.scripts import Language
from evidencekit.net.transport import Transport


@dataclass(frozen=True)
class SearchResult:
    url: str
    title: str
    snippet: str


class SearchEngine(Protocol):
    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure: ...


def _results(items: list[Any], url: str, snippet: str) -> list[SearchResult]:
    def field(item: dict[str, Any], name: str) -> str:
        return squeeze(printable(str(item.get(name) or "")))

    usable = [item for item in items[:100] if isinstance(item, dict) and item.get(url)]
    return [SearchResult(field(item, url), field(item, "title"), field(item, snippet)) for item in usable]


@dataclass(frozen=True)
class Ddgs:
    seconds: float

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        return await abandonable(lambda: self._search(query, "cn-zh" if language == "zh" else "us-en"))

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
    url: str
    seconds: float

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        transport = Transport()
        address = f"{self.url.removesuffix('/search')}/search?{urlencode({'q': query, 'format': 'json', 'pageno': 1})}"
        try:
            response = await transport.send(address, seconds=self.seconds, headers={"Accept-Language": language})
        finally:
            await transport.close()
        if isinstance(response, Failure):
            return response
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


@dataclass(frozen=True)
class WebSearch:
    engine: SearchEngine
    guard: Guard
    seconds: float | None

    async def web_search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        return await self.guard.call("the search engine", lambda: self.engine.search(query, language), self.seconds)
