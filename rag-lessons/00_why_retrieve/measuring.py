"""Measure a search: ask it every labelled question, and see where the answers rank."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from rag_lessons.kit.library import Question, Quote
from rag_lessons.kit.text import squeezed, tokens

SHOWN = 5  # chunks that go into the prompt: the k of recall@k
JUDGED = 10  # for MRR, an answer that ranks lower counts as not found


@dataclass(frozen=True)
class Chunk:
    """A piece of a document: the unit that a search returns."""

    document: str
    text: str
    heading: str = ""  # where it stands in its document; lesson 02 fills this in

    @cached_property
    def with_heading(self) -> str:
        return f"{self.heading}\n{self.text}".strip()


Search = Callable[[str], list[Chunk]]  # from a question to chunks, the best first


def holds(chunk: Chunk, label: Quote) -> bool:
    """Say whether a chunk has the very words that answer, and is from the right document."""
    return chunk.document == label.document and squeezed(label.quote) in squeezed(chunk.text)


def share_found(question: Question, chunks: list[Chunk]) -> float:
    """Of the quotes that a question needs, the share that these chunks hold."""
    found = [label for label in question.evidence if any(holds(chunk, label) for chunk in chunks)]
    return len(found) / len(question.evidence)


@dataclass(frozen=True)
class Result:
    """What a search returned for one question."""

    question: Question
    chunks: list[Chunk]

    @property
    def recall(self) -> float:
        return share_found(self.question, self.chunks[:SHOWN])

    @property
    def reciprocal_rank(self) -> float:
        for rank, chunk in enumerate(self.chunks[:JUDGED], start=1):
            if any(holds(chunk, label) for label in self.question.evidence):
                return 1 / rank
        return 0.0

    @property
    def tokens(self) -> int:
        return sum(tokens(chunk.with_heading) for chunk in self.chunks[:SHOWN])


def answerable(questions: Iterable[Question]) -> list[Question]:
    """Recall means nothing where there is nothing to find. Lesson 07 deals with those questions."""
    return [question for question in questions if question.evidence]


def measure(search: Search, questions: Iterable[Question]) -> list[Result]:
    """The search is given a question's text, and never its labels."""
    return [Result(question, search(question.text)) for question in answerable(questions)]


def recall(results: list[Result]) -> float:
    return fmean(result.recall for result in results)


def mrr(results: list[Result]) -> float:
    return fmean(result.reciprocal_rank for result in results)
