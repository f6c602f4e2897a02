"""Wikipedia: its own search suggests articles, and each is then read as any web page is."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, urlencode

from evidencekit.answering.queries import search_query
from evidencekit.answering.questions import SubQuestion
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.language.scripts import Language
from research_assistant.sources.base import Setup
from research_assistant.sources.engines.exchange import field_of, refusal, results_in, send
from research_assistant.sources.search import SearchResult, WebSearch
from research_assistant.sources.web import Web

_PAGE = 10
_KEYWORDS = 5  # it wants every word to be in an article
_PASSING = {"ratelimited", "maxlag", "cirrussearch-too-busy-error"}


@dataclass(frozen=True)
class MediaWikiSearch:
    """The search of one MediaWiki site."""

    url: str
    seconds: float

    async def search(self, query: str, language: Language) -> list[SearchResult] | Failure:
        """Ask for the first page of articles."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> list[SearchResult] | Failure:
        """Ask for one page of articles. An error can come with the status 200."""
        keywords = search_query(SubQuestion(query), [], keywords=_KEYWORDS) or query
        asked = {"action": "query", "list": "search", "format": "json", "srprop": "", "srsearch": keywords}
        paging = {"srlimit": _PAGE, "sroffset": (page - 1) * _PAGE}
        response = await send(f"{self.url}/w/api.php?{urlencode(asked | paging)}", self.seconds, None)
        if isinstance(response, Failure):
            return response
        body = response.json()
        code = field_of(body, "error", "code")
        if str(code) in _PASSING:
            return Failure("rate_limited", f"Wikipedia answered {code}", True, response.failure().retry_after)
        if code or response.status != 200:
            return refusal("Wikipedia", response, field_of(body, "error", "info"), "", "bad_query" if code else None)
        titled = results_in("Wikipedia", field_of(body, "query", "search"), "title", "snippet")
        if isinstance(titled, Failure):
            return titled
        return [SearchResult(self._address(each.title), each.title, "") for each in titled]

    def _address(self, title: str) -> str:
        return f"{self.url}/wiki/{quote(title.replace(' ', '_'), safe='/:(),')}"


class Wikipedia(Web):
    """`wikipedia://` in the report's language, or `wikipedia://de` in another."""

    schemes = ("wikipedia",)
    is_public = True

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self:
        """Take part in the run."""
        edition = place.partition("://")[2] or setup.request.language
        if not (edition.isascii() and edition.replace("-", "").isalpha()):
            raise UsageError("wikipedia:// takes a language's code, such as wikipedia://de")
        settings = setup.settings
        engine = MediaWikiSearch(settings.wikipedia_url.replace("LANGUAGE", edition), settings.fetch_timeout)
        search = WebSearch(engine, setup.guard, settings.fetch_timeout + 1, name="Wikipedia")
        return cls(search, setup.reader, setup.request, setup.journal)
