"""kb-qa behind the lessons' small interface, in a home that is thrown away."""

import asyncio
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from coursekit.mock import env_file
from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import digest
from kb_qa.api import KnowledgeBase, Settings
from kb_qa.records import source_of
from rag_lessons.kit.library import Document
from rag_lessons.kit.options import Options
from rag_lessons.l00.measuring import JUDGED, Chunk


@dataclass
class Product:
    kb: KnowledgeBase
    folder: Path
    names: dict[str, str]  # of the documents, by the files that they were written to

    def sync(self, documents: Sequence[Document]) -> None:
        self.names = {f"{digest(document.name)[:12]}.md": document.name for document in documents}
        for file in self.folder.iterdir():
            file.unlink()
        for name, document in zip(self.names, documents, strict=True):
            (self.folder / name).write_text(document.text, "utf-8")
        asyncio.run(self.kb.ingest([self.folder]))

    def search(self, question: str) -> list[Chunk]:
        """Its ranking of the question as typed. It splits questions and follows them up only when it answers."""
        hits = self.kb.ranking(SubQuestion(question), warnings=[]).hits[:JUDGED]
        return [Chunk(self._name(hit.entry.url), hit.passage.text, " > ".join(hit.passage.section)) for hit in hits]

    def ask(self, question: str, earlier: str = "") -> list[Chunk]:
        """The quotes that its answer cites. With none, it refused."""
        before = asyncio.run(self.kb.ask(earlier)).id if earlier else None
        answer = asyncio.run(self.kb.ask(question, after=before))
        documents = {item.id: self._name(item.url) for item in answer.evidence}
        shown = [claim for claim in answer.claims if claim.is_shown and claim.evidence]
        return [Chunk(documents[claim.evidence[0]], claim.text) for claim in shown]

    def _name(self, url: str) -> str:
        return self.names[Path(source_of(url)).name]


@contextmanager
def kb_qa(documents: Sequence[Document], options: Options) -> Iterator[Product]:
    """It is given its neural models with --local, and your chat model with --real. Your own knowledge base is not touched."""
    with tempfile.TemporaryDirectory() as scratch:
        changes: dict[str, object] = {"kb_home": Path(scratch, "home"), "database_url": None, "kb_embeddings": "local"}
        changes["local_models"] = "multilingual" if options.local else "off"
        if not options.real:
            changes["llm_provider"] = "none"
        folder = Path(scratch, "documents")
        folder.mkdir()
        with KnowledgeBase(Settings.load(env_file()).model_copy(update=changes)) as kb:
            product = Product(kb, folder, {})
            product.sync(documents)
            yield product
