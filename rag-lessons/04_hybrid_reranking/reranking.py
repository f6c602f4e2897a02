"""A second stage, which reads the question together with each of the first stage's best chunks."""

from collections.abc import Callable
from dataclasses import dataclass

from rag_lessons.l00.measuring import Chunk, Search
from rag_lessons.l01.bm25 import best_first

Judge = Callable[[str, list[Chunk]], list[float]]  # how well each chunk answers the question

CANDIDATES = 20


@dataclass
class Reranker:
    first_stage: Search
    judge: Judge
    candidates: int = CANDIDATES

    def scored(self, question: str) -> list[tuple[Chunk, float]]:
        """The candidates with their scores, the best first."""
        chunks = self.first_stage(question)[: self.candidates]
        scores = self.judge(question, chunks)
        order = best_first(dict(enumerate(scores)))
        return [(chunks[at], scores[at]) for at in order]

    def search(self, question: str) -> list[Chunk]:
        return [chunk for chunk, _ in self.scored(question)]
