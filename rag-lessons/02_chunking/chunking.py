"""Ways to cut documents into chunks, and a measure that is fair to all of them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rag_lessons.kit.library import Document
from rag_lessons.kit.text import sentences, tokens
from rag_lessons.l00.measuring import Chunk, Result, share_found

SIZE = 120  # tokens in a chunk, at most
_HEADING = re.compile(r"(#{1,6}) +(.+)")


def windows(documents: Iterable[Document], size: int, overlap: int = 0) -> list[Chunk]:
    """Cut every `size` tokens, wherever that falls. Each window repeats the last `overlap` of the one before."""
    chunks = []
    for document in documents:
        characters_a_token = len(document.text) / tokens(document.text)
        width = max(1, round(size * characters_a_token))
        step = max(1, round((size - overlap) * characters_a_token))
        for start in range(0, len(document.text), step):
            chunks.append(Chunk(document.name, document.text[start : start + width]))
            if start + width >= len(document.text):
                break
    return chunks


def sections(document: Document) -> list[tuple[str, str]]:
    """Each run of text, after the path of headings that it stands under, such as "Wren manual > Power"."""
    path: dict[int, str] = {}  # by level
    found = []
    for block in re.split(r"\n\n|(?m:^(#{1,6} .+)$)", document.text):
        if not block or not block.strip():
            continue
        if heading := _HEADING.fullmatch(block):
            level = len(heading[1])
            path = {higher: title for higher, title in path.items() if higher < level}
            path[level] = heading[2]
        else:
            found.append((" > ".join(path.values()), block.strip()))
    return found


def pieces(paragraph: str, size: int) -> list[str]:
    """A paragraph whole if it fits, or else cut between its sentences."""
    if tokens(paragraph) <= size:
        return [paragraph]
    cut = [""]
    for sentence in sentences(paragraph):
        if cut[-1] and tokens(cut[-1] + sentence) > size:
            cut.append("")
        cut[-1] = f"{cut[-1]}\n{sentence}".strip()
    return cut


def by_structure(documents: Iterable[Document], size: int = SIZE) -> list[Chunk]:
    """Cut where the author did, and let every chunk carry its headings."""
    chunks = []
    for document in documents:
        for path, paragraph in sections(document):
            for piece in pieces(paragraph, size):
                chunks.append(Chunk(document.name, piece, heading=path))
    return chunks


def without_headings(chunks: list[Chunk]) -> list[Chunk]:
    return [replace(chunk, heading="") for chunk in chunks]


def recall_within(result: Result, budget: int) -> float:
    """Recall in the first `budget` tokens of the ranking. The last chunk is cut to fit, so every ranking fills it."""
    fitting = []
    for chunk in result.chunks:
        size = tokens(chunk.with_heading)
        if size > budget:
            kept = len(chunk.text) * budget // size
            fitting.append(replace(chunk, text=chunk.text[:kept]))
            break
        fitting.append(chunk)
        budget -= size
    return share_found(result.question, fitting)
