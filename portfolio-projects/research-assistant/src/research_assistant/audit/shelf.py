"""Read what a report cites. A report is text from outside, so it can send this only where its reader could go."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from evidencekit.core.outcomes import Failure, Unread
from evidencekit.core.text import clip
from evidencekit.documents import Document, read_file
from evidencekit.documents.formats import file_name
from evidencekit.net.addresses import host_of
from evidencekit.net.pages import PageReader
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.places import is_url

_AT_ONCE = 6


@dataclass
class CitedSources:
    """Opens each citation once. With sources given, only those are read: a citation merely chooses among them."""

    reader: PageReader
    base: str  # the report's own address, which its relative links start from
    folders: list[Path]  # files in these may be read
    given: list[PassageIndex] = field(default_factory=list)
    given_hosts: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    _opened: dict[str, "asyncio.Task[list[PassageIndex] | Failure]"] = field(default_factory=dict)
    _made: list[PassageIndex] = field(default_factory=list)
    _turn: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))

    async def open(self, target: str) -> list[PassageIndex] | Failure:
        """Return what a citation leads to."""
        address = self._address(target)
        if address not in self._opened:
            self._opened[address] = asyncio.create_task(self._open(address))
        return await self._opened[address]

    def close(self) -> None:
        """Drop what was read."""
        for index in self._made:
            index.close()

    def _address(self, target: str) -> str:
        if target.startswith(("note:", "missing:")):
            return target
        try:
            return urldefrag(urljoin(self.base, f"https://{target}" if target.startswith("www.") else target)).url
        except ValueError:
            return f"note:{target}"

    async def _open(self, address: str) -> list[PassageIndex] | Failure:
        if self.given and not (is_url(address) and host_of(address) in self.given_hosts):
            return await asyncio.to_thread(self._among_given, address)
        async with self._turn:
            document = await self._read(address)
        if isinstance(document, Failure):
            self.unread.append(Unread.of(clip(address.removeprefix("note:").removeprefix("missing:"), 300), document))
            return document
        index = PassageIndex()
        self._made.append(index)
        await asyncio.to_thread(index.put, address, document)
        return [index]

    def _among_given(self, address: str) -> list[PassageIndex]:
        """Return the given document of the same name, if there is one; or else all that was given."""
        name = "" if address.startswith(("note:", "missing:")) else file_name(address)
        same = []
        for index in self.given:
            keys = {key for key in index.entries() if key == address}
            keys = keys or {key for key in index.entries() if name and file_name(key) == name}
            if keys:
                same.append(index.only(keys))
        return same or self.given

    async def _read(self, address: str) -> Document | Failure:
        if address.startswith("missing:"):
            return Failure("no_reference", "the report has no reference of this number")
        if is_url(address):
            page = await self.reader.read(address)
            return page if isinstance(page, Failure) else page.document
        if not address.startswith("file:"):
            return Failure("no_address", "it names no page or file; give that with --source")
        return await asyncio.to_thread(self._read_file, address)

    def _read_file(self, address: str) -> Document | Failure:
        parts = urlsplit(address)
        refusal = Failure("blocked", "it is a file outside the report's own folder; give it with --source")
        if parts.netloc not in ("", "localhost") or "%00" in address:
            return refusal
        path = Path(url2pathname(parts.path)).resolve()
        return read_file(path) if any(path.is_relative_to(folder) for folder in self.folders) else refusal
