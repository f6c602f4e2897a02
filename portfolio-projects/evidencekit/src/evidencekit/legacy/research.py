"""Released parts of a run, from before sources had a registry."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import Failure
from evidencekit.documents import Document, read_file
from evidencekit.models.local.models import LocalModels
from evidencekit.net.pages import PageReader
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.findings import Found
from research_assistant.domain.places import is_url
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.research.checkpoints import SqliteCheckpoints
from research_assistant.research.context import RunContext
from research_assistant.research.graph import execute
from research_assistant.sources import library
from research_assistant.sources.base import Advisor, Setup, Source
from research_assistant.sources.folder import Folder
from research_assistant.sources.site import Site
from research_assistant.sources.web import Web
from research_assistant.store.journal import Journal


async def run_graph(context: RunContext, checkpoints: Path, decision: str | None = None) -> Result:
    """Run the graph, with its checkpoints in this file."""
    return await execute(context, SqliteCheckpoints(checkpoints), decision)


@dataclass
class Library:
    """A request's folders and sites, with the web and a knowledge base if they are given."""

    request: Request
    journal: Journal
    reader: PageReader
    folder: Path  # where indexes are kept
    models: LocalModels | None = None
    web: Web | None = None
    advisor: Advisor | None = None
    breadth: int = 1
    read: Callable[[Path], Document | Failure] = read_file

    @cached_property
    def _places(self) -> list[Source]:
        unused: Any = None  # folders and sites ask for no settings, search or browser
        setup = Setup(self.request, unused, self.journal, self.reader, self.read, self._index, unused, unused, unused)
        return [Site(place, setup) if is_url(place) else Folder(place, setup) for place in self.request.sources]

    def _index(self, name: str) -> PassageIndex:
        return PassageIndex(self.folder / digest(name)[:24])

    def _library(self) -> library.Library:
        sources = [*self._places, self.web] if self.web else [*self._places]
        if self.advisor:
            sources.append(_Advising(self.advisor))
        return library.Library(self.request, sources, self.journal.clock, self.models, self.breadth)

    @property
    def can_widen(self) -> bool:
        """Whether looking again could find more."""
        return self.web is not None

    async def look(self, part: SubQuestion, characters: int, wider: bool) -> Found:
        """Return quotes for a sub-question."""
        return await self._library().look(part, characters, wider)

    async def is_withdrawn(self, item: Evidence) -> bool:
        """Say whether a quote has gone from a place that this run read."""
        return await self._library().is_withdrawn(item)

    async def close(self) -> None:
        """Close every source."""
        for source in self._library().sources:
            await source.close()


class _Advising(Source):
    def __init__(self, advisor: Advisor) -> None:
        self.ask = advisor.ask

    @classmethod
    async def open(cls, place: str, setup: Setup) -> None:
        return None
