"""Search through Zhipu's API, with the same key as its models."""

from dataclasses import dataclass, field
from typing import Self

from evidencekit.core.outcomes import Failure
from evidencekit.core.settings import ZHIPU_URL
from evidencekit.language.scripts import Language
from evidencekit.models.chat import FATAL
from evidencekit.models.refusals import read_error
from evidencekit.net.transport import bearer
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import PAGE, field_of, refusal, required, results_in, send
from research_assistant.sources.search import SearchResult


@dataclass(frozen=True)
class ZhipuSearch:
    """Zhipu's web search."""

    url: str
    key: str = field(repr=False)
    engine: str
    seconds: float

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use ZHIPUAI_API_KEY and ZHIPUAI_SEARCH_ENGINE."""
        key = required(settings.zhipuai_api_key, "zhipu", "ZHIPUAI_API_KEY")
        return cls(settings.zhipuai_base_url or ZHIPU_URL, key, settings.zhipuai_search_engine, settings.fetch_timeout)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Search for the query as it is. With `search_intent`, Zhipu might decide not to search."""
        asked = {"search_query": query, "search_engine": self.engine, "search_intent": False, "count": PAGE}
        response = await send(f"{self.url}/web_search", self.seconds, bearer(self.key), asked)
        if isinstance(response, Failure):
            return response
        body = response.json()
        if response.status != 200:
            reason = read_error(response.status, body, None, self.key).reason  # an empty balance is a 429 too
            final = reason if reason in FATAL - {"unknown_model"} else None
            return refusal("Zhipu", response, field_of(body, "error", "message"), self.key, final)
        return results_in("Zhipu", field_of(body, "search_result"), "link", "content")
