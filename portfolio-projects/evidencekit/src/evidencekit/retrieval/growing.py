"""Vectors that are made as questions need them, so that no question waits for a whole folder to be embedded."""

from collections.abc import Iterator

import numpy as np

from evidencekit.models.local.encoder import Encoder, Vectors
from evidencekit.retrieval.dense import Neighbours, packed, unpacked
from evidencekit.retrieval.index import PassageIndex

_BATCH = 64
_FOLLOWED = 8  # of the nearest passages, when looking around them


class GrowingVectors:
    """One local model's vectors for some of an index's passages. What is embedded once is kept."""

    def __init__(self, index: PassageIndex, encoder: Encoder) -> None:
        self._index = index
        self._encoder = encoder
        self._all = index.first(index.size())
        stored = index.rows("SELECT passage, vector FROM growing_vectors WHERE model = ?", encoder.name)
        visible = set(self._all)
        self._vectors: dict[int, bytes] = {number: vector for number, vector in stored if number in visible}

    def missing(self) -> list[int]:
        """Return the passages that have no vector yet."""
        return [number for number in self._all if number not in self._vectors]

    def fill(self) -> Iterator[tuple[int, int]]:
        """Embed every passage, yielding (done, total). A kill loses one batch."""
        waiting = self.missing()
        for start in range(0, len(waiting), _BATCH):
            self.add(waiting[start : start + _BATCH])
            yield min(start + _BATCH, len(waiting)), len(waiting)

    def add(self, numbers: list[int]) -> None:
        """Embed those of these passages that have no vector yet."""
        hits = self._index.hits(number for number in numbers if number not in self._vectors)
        if not hits:
            return
        vectors = packed(self._encoder.embed([hit.passage.in_context for hit in hits]))
        fresh = {hit.id: vector for hit, vector in zip(hits, vectors, strict=True)}
        with self._index.transaction() as db:
            rows = [(self._encoder.name, vector, number) for number, vector in fresh.items()]
            db.executemany("INSERT OR REPLACE INTO growing_vectors SELECT id, ?, ? FROM passages WHERE id = ?", rows)
        self._vectors |= fresh

    def explore(self, asked: Vectors, passages: int) -> None:
        """Embed about so many more: half spread evenly over the index, and half around the nearest of all so far."""
        waiting = self.missing()
        if len(waiting) <= passages:
            self.add(waiting)
            return
        self.add(waiting[:: 2 * len(waiting) // passages])
        nearest = sorted(self._similarities(asked).items(), key=lambda pair: -pair[1])[:_FOLLOWED]
        centres = [number for number, _ in nearest]
        by_distance = sorted(self.missing(), key=lambda number: min(abs(number - centre) for centre in centres))
        self.add(by_distance[: passages // 2])

    def search(self, asked: Vectors) -> Neighbours | None:
        """Compare a question's vector with every vector so far."""
        similarities = self._similarities(asked)
        if not similarities:
            return None
        return Neighbours(self._index, np.array(list(similarities)), np.array(list(similarities.values()), np.float32))

    def _similarities(self, asked: Vectors) -> dict[int, float]:
        numbers = sorted(self._vectors)
        matrix = unpacked([self._vectors[number] for number in numbers], len(asked))
        return dict(zip(numbers, (matrix @ asked).tolist(), strict=True))
