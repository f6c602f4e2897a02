"""The seam for sources: the `Source` protocol, and the registry of its kinds."""

from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, runtime_checkable

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread, UsageError
from evidencekit.core.registry import Registry
from evidencekit.core.resilience import Guard
from evidencekit.documents.model import Document
from evidencekit.models.chat import Tool
from evidencekit.net.pages import PageReader
from evidencekit.retrieval.folder_sync import ReadFile
from evidencekit.retrieval.index import PassageIndex
from research_assistant.domain.findings import Found, Notice
from research_assistant.domain.places import scheme_of
from research_assistant.domain.request import Request
from research_assistant.store.journal import Journal

if TYPE_CHECKING:
    from research_assistant.config import Settings
    from research_assistant.sources.browser.job import Job
    from research_assistant.sources.browser.tool import BrowserTool
    from research_assistant.sources.search import WebSearch


@dataclass
class Haul:
    """What a source gathered for a question, before ranking."""

    indexes: list[PassageIndex] = field(default_factory=list)
    looked: bool = False  # something was read, or a search truly had no results
    unread: list[Unread] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)  # web pages that a browser could open
    snippets: list[Evidence] = field(default_factory=list)

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Haul":
        """Index some documents in memory."""
        index = PassageIndex()
        for document in documents:
            index.put(document.url, document)
        return cls([index], looked=True)


@dataclass(frozen=True)
class Setup:
    """What one run offers to its sources."""

    request: Request
    settings: "Settings"
    journal: Journal
    reader: PageReader  # fetches under the run's address policy
    read_file: ReadFile
    open_index: Callable[[str], PassageIndex]  # a cache that outlives the run, by any name
    search: "Callable[[], WebSearch]"
    browser: "Callable[[], BrowserTool | Failure]"
    new_browser_job: "Callable[[], Job]"
    guard: Guard = field(default_factory=Guard)  # the run's retries and breakers
    has_tool_users: bool = False  # its researchers are a model's, and call tools
    is_for_operator: bool = True  # and not for an account


class Source(Protocol):
    """One place that a run looks in. Subclass it, and name the class in the `research_assistant.sources` entry points.

        source = await Folder.open("/notes", setup)
        haul = await source.gather(SubQuestion("Which port?"), wider=False)

    A kind with `schemes` is opened for each `--source` of such a scheme. A kind with none is asked once
    in every run, with an empty place, whether it wants to take part.
    """

    schemes: ClassVar[tuple[str, ...]] = ()
    can_widen: ClassVar[bool] = False  # whether gathering again, with `wider`, could find more
    is_public: ClassVar[bool] = False  # whether callers of the web app, the API and MCP may name it

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self | None:
        """Return the source, or None to stay out of this run. Leave slow work to `gather`."""
        raise NotImplementedError

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """Return documents that may answer. The library ranks those of all sources together."""
        return Haul()

    async def current_text(self, url: str) -> str | None:
        """Return what this run has read at an address; None if that is not this source's to know."""
        return None

    async def close(self) -> None:
        """Let go of whatever the source holds."""
        return


@runtime_checkable
class Advisor(Protocol):
    """A source that ranks for itself, such as a knowledge base."""

    async def ask(self, part: SubQuestion, characters: int) -> Found:
        """Return quotes of about `characters` in all."""


@runtime_checkable
class Deepener(Protocol):
    """A source that starts from what the others found, such as the browser."""

    async def deepen(self, part: SubQuestion, found: Found) -> Found:
        """Return `found` with whatever could be added to it."""


@runtime_checkable
class ToolServer(Protocol):
    """A source with tools of its own, which a deep run's researchers may call."""

    async def tools(self) -> list[Tool]:
        """Return the tools, under names that no other source uses."""

    async def call(self, name: str, arguments: dict[str, Any]) -> Document | Failure:
        """Return a tool's result, as a document that can be quoted."""

    def notice(self, failure: Failure) -> Notice:
        """Say for the report that a call failed."""


SOURCES: Registry[type[Source]] = Registry(
    "research_assistant.sources",
    {
        "folder": "research_assistant.sources.folder:Folder",
        "site": "research_assistant.sources.site:Site",
        "search": "research_assistant.sources.web:Web",
        "repo": "research_assistant.sources.repository:Repository",
        "arxiv": "research_assistant.sources.catalogues.arxiv:Arxiv",
        "openalex": "research_assistant.sources.catalogues.openalex:OpenAlex",
        "wikipedia": "research_assistant.sources.catalogues.wikipedia:Wikipedia",
        "mcp": "research_assistant.sources.mcp_tools:McpTools",
        "kb": "research_assistant.sources.knowledge:KnowledgeBase",
        "browser": "research_assistant.sources.browser.routing:Router",
    },
)


def kind_for(place: str) -> type[Source] | None:
    """Return the kind of source that reads a place. A plug-in goes before a built-in."""
    claiming = [kind for kind in SOURCES.loaded.values() if scheme_of(place) in kind.schemes]
    return claiming[-1] if claiming else None


async def open_sources(setup: Setup, closing: AsyncExitStack) -> list[Source]:
    """Open the places that the request names, and then each kind that joins by itself."""
    wanted = [(kind_for(place), place) for place in setup.request.sources]
    wanted += [(kind, "") for kind in SOURCES.loaded.values() if not kind.schemes]
    sources = []
    for kind, place in wanted:
        if kind is None:
            raise UsageError(f"nothing that is installed can read {place}")
        if source := await kind.open(place, setup):
            closing.push_async_callback(source.close)
            sources.append(source)
    return sources
