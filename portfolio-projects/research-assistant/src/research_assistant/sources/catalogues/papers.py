"""What the catalogues of papers share. A paper is read as its title and its abstract, as the catalogue gives them."""

from abc import abstractmethod
from typing import ClassVar, Self

from evidencekit.answering.queries import search_query
from evidencekit.answering.questions import SubQuestion
from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import one_line
from evidencekit.documents.model import Block, Document, Link
from research_assistant.domain.findings import Notice
from research_assistant.sources.base import Haul, Setup, Source

PAGE = 20  # papers
_KEYWORDS = 6


class PaperCatalogue(Source):
    """Searches by keywords. A wider look adds the second page."""

    name: ClassVar[str]
    can_widen = True
    is_public = True

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._pages: dict[tuple[str, int], list[Document]] = {}

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self:
        """Take part in the run."""
        scheme, _, rest = place.partition("://")
        if rest:
            raise UsageError(f"{scheme}:// takes nothing after it; for one paper, give its https address")
        return cls(setup)

    @abstractmethod
    async def _page(self, keywords: list[str], page: int) -> list[Document] | Failure:
        """Ask once for a page of results, counted from 1."""

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """Search for papers."""
        query = search_query(part, [], keywords=_KEYWORDS)
        papers = await self._remembered(query, 1)
        if isinstance(papers, Failure):
            return Haul(notices=[Notice("source_failed", self.name, papers.reason, papers.detail)])
        further = await self._remembered(query, 2) if wider and len(papers) >= PAGE else []
        if isinstance(further, Failure):
            further = []
        return Haul.of(paper for paper in [*papers, *further] if paper.blocks)

    async def _remembered(self, query: str, page: int) -> list[Document] | Failure:
        # Only letters and digits are sent, so that no word of a question is taken for an operator.
        keywords = "".join(each if each.isalnum() else " " for each in query.lower()).split()
        if (query, page) in self._pages or not keywords:
            return self._pages.get((query, page), [])
        papers = await self._setup.guard.call(self.name, lambda: self._page(keywords, page))
        if isinstance(papers, Failure):
            await self._setup.journal.note("search", query=f"{self.name}: {query}", failure=str(papers))
        else:
            await self._setup.journal.note("search", query=f"{self.name}: {query}", results=len(papers))
            self._pages[query, page] = papers
        return papers

    def _paper(self, url: str, title: str, abstract: str, details: dict[str, str], full_text: str) -> Document:
        """Return a paper. One with no abstract has no blocks: a title alone is no evidence."""
        title, abstract = one_line(title), one_line(abstract)
        blocks = [Block("heading", title, level=1), Block("text", abstract, location="abstract")] if abstract else []
        return Document(
            one_line(url),
            title,
            blocks,
            links=[Link(full_text, "full text")] if full_text else [],
            via="api",
            accessed_at=stamp(self._setup.journal.clock()),
            details={name: one_line(value) for name, value in details.items() if value},
        )
