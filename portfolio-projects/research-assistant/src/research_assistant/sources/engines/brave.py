"""Search through Brave's API."""

import asyncio
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlencode

from evidencekit.core.outcomes import Failure
from evidencekit.language.scripts import Language
from evidencekit.net.transport import Response
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import PAGE, country_of, field_of, refusal, required, results_in, send
from research_assistant.sources.search import SearchResult

_LANGUAGES = {"en": "en", "zh": "zh-hans"}
_MOST_WORDS = 50  # of a query; it refuses more
_MOST_CHARACTERS = 400
_PAUSE = 1.1  # seconds. Its smallest plan allows one request a second.
_FINAL = {"SUBSCRIPTION_TOKEN_INVALID": "auth", "QUOTA_LIMITED": "quota", "USAGE_LIMIT_EXCEEDED": "quota"}


@dataclass
class Brave:
    """A run's researchers search at once, until Brave objects. From then on they take turns."""

    url: str
    key: str = field(repr=False)
    seconds: float
    region: str | None = None
    _is_limited: bool = False
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use BRAVE_API_KEY."""
        key = required(settings.brave_api_key, "brave", "BRAVE_API_KEY")
        return cls(settings.brave_base_url, key, settings.fetch_timeout, settings.search_region)

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask for the first page of results."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Ask for one page of web results. Its `offset` counts pages, from 0."""
        if self._is_limited:
            async with self._turn:
                await asyncio.sleep(_PAUSE)
        words = " ".join(query.split()[:_MOST_WORDS])[:_MOST_CHARACTERS]
        asked = {"q": words, "count": PAGE, "search_lang": _LANGUAGES[language], "text_decorations": "false"}
        if self.region:
            asked["country"] = country_of(self.region)
        if page > 1:
            asked["offset"] = page - 1
        headers = {"X-Subscription-Token": self.key, "Accept": "application/json"}
        response = await send(f"{self.url}/res/v1/web/search?{urlencode(asked)}", self.seconds, headers)
        if isinstance(response, Failure):
            return response
        if response.status == 429:
            self._is_limited = True
        return self._read(response)

    def _read(self, response: Response) -> list[SearchResult] | Failure:
        body = response.json()
        if response.status != 200:
            code = str(field_of(body, "error", "code"))
            return refusal("Brave", response, field_of(body, "error", "detail"), self.key, _FINAL.get(code))
        if field_of(body, "type") == "search" and "web" not in body:  # how it says that it found no page
            return []
        return results_in("Brave", field_of(body, "web", "results"), "url", "description")
