"""An index that follows its documents, and shows each reader only what they may read."""

import hashlib
import re
from collections.abc import Collection, Iterable

from rag_lessons.kit.library import Document
from rag_lessons.l00.measuring import SHOWN, Chunk
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.chunking import by_structure

_LINK = re.compile(r"(?:https?:)?//[\w./:?=&%#@+~-]*", re.I | re.ASCII)  # Chinese follows it with no space


class LivingIndex:
    def __init__(self) -> None:
        self.digests: dict[str, str] = {}  # by document
        self.chunks: dict[str, list[Chunk]] = {}  # by document, so that all of one can be replaced at once
        self.index = BM25([])

    def sync(self, documents: Iterable[Document]) -> int:
        """Make the index match these documents. Return how many chunks were made: that is what embedding would cost."""
        current = {document.name: document for document in documents}
        for name in self.digests.keys() - current.keys():
            del self.digests[name], self.chunks[name]
        made = 0
        for name, document in current.items():
            digest = hashlib.sha256(document.text.encode()).hexdigest()
            if self.digests.get(name) != digest:
                self.chunks[name] = by_structure([document])
                self.digests[name] = digest
                made += len(self.chunks[name])
        self.index = BM25([chunk for name in sorted(self.chunks) for chunk in self.chunks[name]])
        return made

    def search(self, question: str, readable: Collection[str]) -> list[Chunk]:
        """`readable` names documents. It has no default, so that no caller can forget it."""
        allowed = [chunk for chunk in self.index.search(question) if chunk.document in readable]
        return allowed[:SHOWN]


def without_links(answer: str) -> str:
    """A link that a model wrote can carry a secret away, or lead to a false page. Citations are ours, and need none."""
    return _LINK.sub("[link removed]", answer)
