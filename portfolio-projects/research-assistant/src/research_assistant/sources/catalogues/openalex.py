"""Papers from OpenAlex's search of works."""

from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from evidencekit.core.outcomes import Failure
from evidencekit.core.settings import revealed
from evidencekit.documents.model import Document
from evidencekit.net.transport import Response, bearer
from research_assistant.sources.catalogues.papers import PAGE, PaperCatalogue
from research_assistant.sources.engines.exchange import field_of, refusal, send

_MOST_AUTHORS = 30


class _Named(BaseModel):
    display_name: str | None = None


class _Authorship(BaseModel):
    author: _Named


class _Location(BaseModel):
    source: _Named | None = None
    pdf_url: str | None = None


class _Work(BaseModel):
    id: str
    title: str | None = None
    doi: str | None = None
    publication_date: str | None = None
    authorships: list[_Authorship] = []
    primary_location: _Location | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None  # each word, and where it stands
    is_retracted: bool | None = None


class _Works(BaseModel):
    results: list[_Work]


class OpenAlex(PaperCatalogue):
    """`openalex://`"""

    name = "OpenAlex"
    schemes = ("openalex",)

    async def _page(self, keywords: list[str], page: int) -> list[Document] | Failure:
        settings = self._setup.settings
        key = revealed(settings.openalex_api_key)
        asked = {"search": " ".join(keywords), "per-page": PAGE, "page": page, "select": ",".join(_Work.model_fields)}
        response = await send(f"{settings.openalex_url}/works?{urlencode(asked)}", settings.fetch_timeout, bearer(key))
        if isinstance(response, Failure):
            return response
        if response.status != 200:
            return self._refusal(response, key)
        try:
            works = _Works.model_validate_json(response.body).results
        except ValidationError:
            return Failure("search_failed", "OpenAlex's answer was not a list of works", transient=True)
        return [self._work(work) for work in works]

    def _refusal(self, response: Response, key: str) -> Failure:
        """It answers 403 to requests that come too fast, and 429 when the day's allowance is spent."""
        if response.status == 403:
            return Failure("rate_limited", "OpenAlex answered 403", transient=True)
        said = field_of(response.json(), "message")
        if response.status == 429 and not key:
            said = "the day's allowance is spent; a free OPENALEX_API_KEY has a larger one"
        return refusal(self.name, response, said, key, {401: "auth", 429: "quota"}.get(response.status))

    def _work(self, work: _Work) -> Document:
        location = work.primary_location or _Location()
        authors = [each.author.display_name for each in work.authorships if each.author.display_name]
        details = {
            "authors": " and ".join(authors if len(authors) <= _MOST_AUTHORS else [*authors[:_MOST_AUTHORS], "others"]),
            "published": work.publication_date or "",
            "venue": (location.source or _Named()).display_name or "",
            "doi": (work.doi or "").removeprefix("https://doi.org/"),
        }
        abstract = "" if work.is_retracted else _in_order(work.abstract_inverted_index or {})
        return self._paper(work.id, work.title or "", abstract, details, location.pdf_url or "")


def _in_order(positions: dict[str, list[int]]) -> str:
    placed = sorted((position, word) for word, places in positions.items() for position in places)
    return " ".join(word for _, word in placed)
