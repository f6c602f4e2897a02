"""A URL as a document: fetched, parsed, and checked for being a wall."""

import asyncio
import json
import secrets
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from evidencekit.core.clock import Clock, stamp, system_clock
from evidencekit.core.outcomes import Failure
from evidencekit.documents import Document, read_bytes
from evidencekit.documents.walls import may_be_wall, prose_of, wall
from evidencekit.language.terms import words
from evidencekit.net.fetcher import Fetcher
from evidencekit.net.transport import Response

NOT_MODIFIED = Failure("not_modified")
_ASK_BY = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_SAME_NOTICE = 0.8  # of two pages' words


@dataclass(frozen=True)
class Page:
    """A document from the web."""

    document: Document
    validators: str  # what to send next time, to learn whether it changed


def validators_of(response: Response) -> str:
    """Return, as JSON, the headers that ask whether this response has since changed."""
    headers = {}
    for name, ask in _ASK_BY.items():
        value = response.headers.get(name, "")
        if value and value.isascii():
            headers[ask] = value
    return json.dumps(headers)


class PageReader:
    """Reads pages through one fetcher."""

    def __init__(self, fetcher: Fetcher, clock: Clock = system_clock) -> None:
        self.fetcher = fetcher
        self.clock = clock
        self._nowhere: dict[str, set[str]] = {}  # for each folder, the words served at a made-up address in it

    async def read(self, url: str, validators: str = "") -> Page | Failure:
        """Return the page at `url`, or `NOT_MODIFIED` if `validators` show that it has not changed."""
        response = await self.fetcher.get(url, json.loads(validators or "{}"))
        if isinstance(response, Failure):
            return response
        if response.status == 304:
            return NOT_MODIFIED
        document = await asyncio.to_thread(_parse, response)
        if isinstance(document, Failure):
            return document
        is_html = "html" in response.media_type or document.traits
        if is_html and (refusal := wall(document)):
            return refusal
        if await self._is_catch_all(document):
            return Failure("soft_404", "the site shows the same notice for an address that does not exist")
        document.via = "http"
        document.accessed_at = stamp(self.clock())
        return Page(document, validators_of(response))

    async def _is_catch_all(self, document: Document) -> bool:
        """Catch walls in any wording: real content is not also served at a made-up address."""
        if not may_be_wall(document) or urlsplit(document.url).path in ("", "/", "/index.html"):
            return False
        folder = urljoin(document.url, ".")
        if folder not in self._nowhere:
            self._nowhere[folder] = await self._words_of_nowhere(folder, document.url)
        own, theirs = _words(document), self._nowhere[folder]
        return bool(own) and len(own & theirs) >= _SAME_NOTICE * len(own | theirs)

    async def _words_of_nowhere(self, folder: str, suspect: str) -> set[str]:
        response = await self.fetcher.get(folder + secrets.token_hex(8))
        if isinstance(response, Failure):
            return set()
        other = await asyncio.to_thread(_parse, response)
        if isinstance(other, Failure):
            return set()
        led_to_front_page = other.url == suspect and urlsplit(suspect).path.endswith("/")
        return set() if led_to_front_page else _words(other)


def _words(document: Document) -> set[str]:
    return {term for term in words(prose_of(document)) if term.isalpha() and len(term) > 1}


def _parse(response: Response) -> Document | Failure:
    if response.media_type.startswith(("image/", "audio/", "video/", "font/")):
        return Failure("unsupported", f"it is {response.media_type}, not a document")
    return read_bytes(response.body, response.url, response.media_type, response.charset)
