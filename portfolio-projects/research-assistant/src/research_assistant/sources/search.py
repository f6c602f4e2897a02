"""The seam for search engines: the `SearchEngine` protocol, and its registry."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from evidencekit.core.outcomes import Failure
from evidencekit.core.registry import Registry
from evidencekit.core.resilience import Guard
from evidencekit.language.scripts import Language

if TYPE_CHECKING:
    from research_assistant.config import Settings


@dataclass(frozen=True)
class SearchResult:
    """A page that an engine suggests. It is never cited without being read."""

    url: str
    title: str
    snippet: str


class SearchEngine(Protocol):
    """Finds pages for a query.

        results = await engine.search("lantern audit logs", "en")

    gives a list, which is empty only if there truly is nothing, or a `Failure`.
    """

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask once. Mark a failure `transient` if asking again could help."""


@runtime_checkable
class Paged(Protocol):
    """An engine that has further pages of results."""

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Ask for one page, counted from 1."""


# Each entry is called with the settings and returns an engine, so a class that takes them will do.
SEARCH_ENGINES: "Registry[Callable[[Settings], SearchEngine]]" = Registry(
    "research_assistant.search_engines",
    {
        "ddgs": "research_assistant.sources.engines.ddgs:Ddgs.from_settings",
        "searxng": "research_assistant.sources.engines.searxng:Searxng.from_settings",
        "tavily": "research_assistant.sources.engines.tavily:Tavily.from_settings",
        "brave": "research_assistant.sources.engines.brave:Brave.from_settings",
        "zhipu": "research_assistant.sources.engines.zhipu:ZhipuSearch.from_settings",
    },
)


@dataclass(frozen=True)
class WebSearch:
    """An engine under a run's retries, breaker and deadline, and the one to ask if it fails."""

    engine: SearchEngine
    guard: Guard
    seconds: float | None
    name: str = "the search engine"
    fallback: "WebSearch | None" = None
    on_failover: Callable[[str, Failure], Awaitable[None]] | None = None  # is given the query
    _handed_on: set[str] = field(default_factory=set, compare=False)  # queries

    async def web_search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Search, trying again where that may help, and then the next engine."""
        results = await self.guard.call(self.name, lambda: self.engine.search(query, language), self.seconds)
        if self.fallback is None or not isinstance(results, Failure):
            return results
        self._handed_on.add(query)
        if self.on_failover:
            detail = f"{self.name}: {results.detail}; asking {self.fallback.name}"
            await self.on_failover(query, Failure(results.reason, detail))
        others = await self.fallback.web_search(query, language)
        if isinstance(others, Failure):
            return Failure(results.reason, f"{results.detail}; then {self.fallback.name}: {others.detail}")
        return others

    async def second_page(self, query: str, language: Language) -> list[SearchResult]:
        """Return further results, if the engine has any. A failure here costs only those."""
        if self.fallback and query in self._handed_on:
            return await self.fallback.second_page(query, language)
        engine = self.engine
        if not isinstance(engine, Paged):
            return []
        results = await self.guard.call(self.name, lambda: engine.search_page(query, language, 2), self.seconds)
        return [] if isinstance(results, Failure) else results
