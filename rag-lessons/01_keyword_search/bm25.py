"""An inverted index, ranked by BM25."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from rag_lessons.l00.measuring import Chunk
from rag_lessons.l01.terms import terms

Scores = dict[int, float]  # by a chunk's position in the list


def best_first(scores: Scores) -> list[int]:
    """Rounding, and then position, settles ties in the same way on every machine."""
    return sorted(scores, key=lambda at: (-round(scores[at], 9), at))


class BM25:
    """`k1` is how long repeats of a term keep counting, and `b` how much length counts against a chunk."""

    def __init__(
        self, chunks: list[Chunk], split: Callable[[str], Sequence[str]] = terms, k1: float = 1.2, b: float = 0.75
    ) -> None:
        self.chunks = chunks
        self.split = split
        self.k1 = k1
        self.b = b
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)  # term -> chunk -> how many times
        self.lengths = []
        for at, chunk in enumerate(chunks):
            own = split(chunk.with_heading)
            self.lengths.append(len(own))
            for term, count in Counter(own).items():
                self.postings[term][at] = count
        self.mean_length = sum(self.lengths) / max(len(chunks), 1)

    def idf(self, term: str) -> float:
        """Inverse document frequency: near zero for a term that is everywhere, and large for a rare one."""
        holders = len(self.postings.get(term, {}))
        return math.log(1 + (len(self.chunks) - holders + 0.5) / (holders + 0.5))

    def scores(self, question: str) -> Scores:
        scores: Scores = defaultdict(float)
        for term in dict.fromkeys(self.split(question)):
            rarity = self.idf(term)
            for at, count in self.postings.get(term, {}).items():
                length = 1 - self.b + self.b * self.lengths[at] / self.mean_length
                saturated = count * (self.k1 + 1) / (count + self.k1 * length)
                scores[at] += rarity * saturated
        return scores

    def search(self, question: str) -> list[Chunk]:
        return [self.chunks[at] for at in best_first(self.scores(question))]
