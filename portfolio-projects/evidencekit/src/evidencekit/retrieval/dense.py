"""Vector search over a passage index. Vectors are stored as bytes, and scanned whole."""

import threading
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from evidencekit.core.outcomes import UsageError
from evidencekit.models.local.encoder import Vectors
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.vectors import StoredVectors

_BATCH = 64
NEAREST = 50
_MOST_EMBEDDED_ROWS = 10_000
_TINY = 1e-9  # keeps a vector of zeros from dividing by zero


class Embedder(Protocol):
    """Turns texts into vectors."""

    @property
    def name(self) -> str:
        """The model's name. Vectors of different models cannot be compared."""

    def speaks(self, text: str) -> bool:
        """Say whether the model knows this text's language."""

    def embed(self, texts: list[str]) -> Vectors:
        """Return one row for each text."""


def packed(vectors: Vectors) -> list[bytes]:
    """Return each vector at a byte a number."""
    largest = np.maximum(np.abs(vectors).max(1, keepdims=True), _TINY)
    return [row.tobytes() for row in np.round(127 * vectors / largest).astype(np.int8)]


def unpacked(vectors: list[bytes], width: int) -> Vectors:
    """Return packed vectors as the rows of a matrix, each of length one."""
    matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), width).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    matrix /= np.maximum(lengths, _TINY)[:, None]
    return matrix


def _is_bulk(hit: Hit) -> bool:
    """A row of a very long table is found by its words, or computed with. Its vector would only cost hours."""
    return hit.passage.kind == "row" and hit.entry.passages > _MOST_EMBEDDED_ROWS


class DenseIndex:
    """The vectors of one index's passages."""

    def __init__(self, index: PassageIndex, embedder: Embedder, vectors: StoredVectors | None = None) -> None:
        self.embedder = embedder
        self._index = index
        self.vectors = vectors or StoredVectors(index)
        self._lock = threading.Lock()
        self._loaded: object = None
        self._ids = np.zeros(0, np.int64)
        self._matrix: Vectors = np.zeros((0, 0), np.float32)

    def built_with(self) -> str | None:
        """Return the name of the other model whose vectors the index holds, if it holds any."""
        stored = self.vectors.embedder()
        return stored if stored != self.embedder.name else None

    def clear(self) -> None:
        """Forget every vector."""
        self.vectors.clear()

    def fill(self) -> Iterator[tuple[int, int]]:
        """Embed the passages that have no vector yet, yielding (done, total). A kill loses one batch."""
        waiting = self.vectors.missing()
        for start in range(0, len(waiting), _BATCH):
            hits = self._index.hits(waiting[start : start + _BATCH])
            self.vectors.save(self.embedder.name, self._packed(hits))
            yield min(start + _BATCH, len(waiting)), len(waiting)

    def _packed(self, hits: list[Hit]) -> dict[int, bytes]:
        """Return each passage's vector; empty where the model does not speak its language."""
        by_passage = {hit.id: b"" for hit in hits}
        spoken = [hit for hit in hits if not _is_bulk(hit) and self.embedder.speaks(hit.passage.body)]
        if spoken:
            vectors = self.embedder.embed([hit.passage.in_context for hit in spoken])
            self._require_width(vectors.shape[1])
            by_passage.update({hit.id: vector for hit, vector in zip(spoken, packed(vectors), strict=True)})
        return by_passage

    def _require_width(self, width: int) -> None:
        stored = self.vectors.width()
        if stored not in (None, width):
            problem = f"{self.embedder.name} now gives {width} numbers, not {stored}"
            raise UsageError(f"{problem}; run `kb-qa ingest --reindex`")

    def _load(self) -> None:
        state = (self._index.generation(), self.vectors.generation())
        if state == self._loaded:
            return
        stored = self.vectors.all()
        self._ids = np.array(list(stored), np.int64)
        self._matrix = unpacked(list(stored.values()), self.vectors.width() or 0)
        self._loaded = state

    def search(self, question: str, view: PassageIndex | None = None) -> "Neighbours | None":
        """Compare a question with every passage, or with a view's. None if the model cannot, or none has a vector."""
        if not self.embedder.speaks(question):
            return None
        with self._lock:
            self._load()
            ids, matrix = self._ids, self._matrix
        if view is not None and view.is_view:
            is_seen = np.isin(ids, view.first(view.size()))
            ids, matrix = ids[is_seen], matrix[is_seen]
        if len(ids) == 0:
            return None
        asked = self.embedder.embed([question])[0]
        self._require_width(len(asked))
        length = max(float(np.linalg.norm(asked)), _TINY)
        return Neighbours(view or self._index, ids, matrix @ (asked / length))


class Neighbours:
    """One question's similarity to every passage."""

    def __init__(
        self, index: PassageIndex, ids: "np.ndarray[tuple[int], np.dtype[np.int64]]", similarities: Vectors
    ) -> None:
        self._ids = ids
        self._similarities = similarities
        self.compared = len(ids)  # passages
        best = np.argpartition(-similarities, min(NEAREST, len(ids) - 1))[:NEAREST]
        self.hits = index.hits(ids[best].tolist())

    def similarity(self, hit: Hit) -> float | None:
        """Return the cosine of a passage and the question, if the passage has a vector."""
        at = int(np.searchsorted(self._ids, hit.id))
        if at == len(self._ids) or self._ids[at] != hit.id:
            return None
        return float(self._similarities[at])
