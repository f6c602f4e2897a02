"""The simplest search that could work: cut at blank lines, and count the words shared with the question."""

import re
from collections.abc import Iterable

from rag_lessons.kit.library import Document
from rag_lessons.l00.measuring import Chunk


def paragraphs(documents: Iterable[Document]) -> list[Chunk]:
    chunks = []
    for document in documents:
        for block in document.text.split("\n\n"):
            if block.strip() and not block.startswith("#"):
                chunks.append(Chunk(document.name, block.strip()))
    return chunks


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class SharedWords:
    def __init__(self, chunks: list[Chunk]) -> None:
        self.words_of = {chunk: set(words(chunk.text)) for chunk in chunks}

    def search(self, question: str) -> list[Chunk]:
        asked = set(words(question))
        shared = {chunk: len(asked & own) for chunk, own in self.words_of.items()}
        matching = [chunk for chunk in shared if shared[chunk] > 0]
        return sorted(matching, key=lambda chunk: shared[chunk], reverse=True)
