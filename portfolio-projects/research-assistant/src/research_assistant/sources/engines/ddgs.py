"""Search with no key, through the ddgs library."""

from dataclasses import dataclass
from typing import Self

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip
from evidencekit.core.threads import abandonable
from evidencekit.language.scripts import Language
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import PAGE, results_in
from research_assistant.sources.search import SearchResult

_REGIONS = {"en": "us-en", "zh": "cn-zh"}


@dataclass(frozen=True)
class Ddgs:
    """Several public engines, through the ddgs library. It needs no key."""

    seconds: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use FETCH_TIMEOUT."""
        return cls(settings.fetch_timeout)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask for the first page of results."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Search in a thread, since the library blocks."""
        return await abandonable(lambda: self._search(query, _REGIONS[language], page))

    def _search(self, query: str, region: str, page: int) -> list[SearchResult] | Failure:
        import ddgs
        from ddgs.exceptions import DDGSException

        try:
            engines = ddgs.DDGS(timeout=max(1, int(self.seconds / 2)))
            found = engines.text(query, region=region, max_results=PAGE, page=page)
        except DDGSException as error:  # it raises alike for no results, throttling and no network
            detail = f"nothing came back, possibly throttled or offline ({clip(str(error), 80)})"
            return Failure("search_failed", detail, transient=True)
        return results_in("ddgs", found, "href", "body")
