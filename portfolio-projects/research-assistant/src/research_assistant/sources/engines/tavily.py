"""Search through Tavily's API."""

from dataclasses import dataclass, field
from typing import Self

from evidencekit.core.outcomes import Failure
from evidencekit.language.scripts import Language
from evidencekit.net.transport import bearer
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import PAGE, field_of, refusal, required, results_in, send
from research_assistant.sources.search import SearchResult

_FINAL = {401: "auth", 403: "auth", 432: "quota", 433: "quota"}  # the last two are its own: a plan's limit, or a cap


@dataclass(frozen=True)
class Tavily:
    """Its summaries of pages are not asked for: a page is cited only once it has been read."""

    url: str
    key: str = field(repr=False)
    seconds: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use TAVILY_API_KEY."""
        key = required(settings.tavily_api_key, "tavily", "TAVILY_API_KEY")
        return cls(settings.tavily_base_url, key, settings.fetch_timeout)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Make one basic search."""
        asked = {"query": query, "max_results": PAGE, "search_depth": "basic"}
        response = await send(f"{self.url}/search", self.seconds, bearer(self.key), asked)
        if isinstance(response, Failure):
            return response
        body = response.json()
        if response.status != 200:
            said = field_of(body, "detail", "error")
            return refusal("Tavily", response, said, self.key, _FINAL.get(response.status))
        return results_in("Tavily", field_of(body, "results"), "url", "content")
