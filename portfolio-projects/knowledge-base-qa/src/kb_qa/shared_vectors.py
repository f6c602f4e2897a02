"""Vectors in pgvector. A passage is known there by its document and its position, which are the same on any server."""

import secrets
from typing import Any

import numpy as np
from sqlalchemy import ARRAY, Text, any_, bindparam, func, select, update

from evidencekit.models.local.encoder import Vectors
from evidencekit.retrieval.dense import NEAREST, DenseIndex, Neighbours
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.transfer import passage_ids
from evidencekit.retrieval.vectors import StoredVectors
from kb_qa.shared_index import SharedIndex, fact, identity_of, set_fact, vectors

_PLACES = (
    "SELECT p.id, d.key, p.id - (SELECT min(id) FROM passages WHERE document = p.document), data"
    " FROM json_each(?) j JOIN passages p ON p.id = j.value JOIN documents d ON d.id = p.document"
)
_SAVE = update(vectors).where(
    vectors.c.key == bindparam("of"), vectors.c.position == bindparam("at"), vectors.c.identity == bindparam("same")
)


class SharedVectors(StoredVectors):
    """The same operations as on one machine, on the table `vectors`."""

    def __init__(self, index: SharedIndex) -> None:
        super().__init__(index)
        self.database = index.database

    def embedder(self) -> str | None:
        """Return the name of the model that made the vectors, if there are any."""
        has_any = self.database.first(select(vectors.c.key).where(vectors.c.is_done))
        return fact(self.database, "embedder") if has_any else None

    def width(self) -> int | None:
        """Return how many numbers each vector has."""
        row = self.database.first(select(func.vector_dims(vectors.c.embedding)).where(vectors.c.embedding.is_not(None)))
        return row[0] if row else None

    def generation(self) -> int:
        """Return a number that changes when vectors are added."""
        return int(fact(self.database, "vectors") or 0)

    def missing(self) -> list[int]:
        """Return the passages that have no vector yet."""
        waiting = self.database.rows(select(vectors.c.key, vectors.c.position).where(~vectors.c.is_done))
        return sorted(_ids_of(waiting, passage_ids(self._index)))

    def of(self, key: str, ids: range) -> dict[int, bytes]:
        """Return one document's vectors, by position."""
        done = select(vectors.c.position, vectors.c.embedding).where(vectors.c.key == key, vectors.c.is_done)
        return {row.position: _as_bytes(row.embedding) for row in self.database.rows(done)}

    def save(self, embedder: str, vectors: dict[int, bytes]) -> None:
        """Store vectors for those of the passages that still exist."""
        rows = []
        for number, key, position, passage in self._index.rows(_PLACES, str(list(vectors))):
            place = {"of": key, "at": position, "same": identity_of(passage)}
            rows.append({**place, "is_done": True, "embedding": _as_numbers(vectors[number])})
        with self.database.write() as db:
            set_fact(self.database, "embedder", embedder)
            set_fact(self.database, "vectors", str(secrets.randbits(60)))
            if rows:
                db.execute(_SAVE, rows)

    def clear(self) -> None:
        """Delete every vector."""
        self.database.change(update(vectors).values(is_done=False, embedding=None))


class SharedDenseIndex(DenseIndex):
    """PostgreSQL compares the vectors, so no server holds them in memory."""

    vectors: SharedVectors

    def search(self, question: str, view: PassageIndex | None = None) -> Neighbours | None:
        """Compare a question with every passage of a view. None if the model cannot, or none has a vector."""
        if not self.embedder.speaks(question) or self.vectors.width() is None:
            return None
        asked = self.embedder.embed([question])[0]
        self._require_width(len(asked))
        nearest = _Nearest(view or self._index, self.vectors, asked)
        return nearest if nearest.compared else None


class _Nearest(Neighbours):
    """The search is exact. An approximate index would find its neighbours first, and drop other people's after."""

    def __init__(self, view: PassageIndex, stored: SharedVectors, asked: Vectors) -> None:
        self._database = stored.database
        self._distance = vectors.c.embedding.cosine_distance(asked)
        visible = view.entries()
        self._places = {key: ids for key, ids in passage_ids(view).items() if key in visible}
        is_visible = vectors.c.key == any_(bindparam("keys", list(self._places), type_=ARRAY(Text)))
        query = select(vectors.c.key, vectors.c.position, func.count().over().label("compared"))
        query = query.where(is_visible, vectors.c.embedding.is_not(None)).order_by(self._distance).limit(NEAREST)
        rows = self._database.rows(query)
        self.compared = rows[0].compared if rows else 0
        self.hits = view.hits(_ids_of(rows, self._places))

    def similarity(self, hit: Hit) -> float | None:
        ids = self._places.get(hit.entry.key, range(0))
        if hit.id not in ids:
            return None
        place = (vectors.c.key == hit.entry.key, vectors.c.position == ids.index(hit.id))
        row = self._database.first(select(self._distance).where(*place, vectors.c.embedding.is_not(None)))
        return float(np.nan_to_num(1 - row[0])) if row else None


def _ids_of(rows: list[Any], places: dict[str, range]) -> list[int]:
    """A document may have been replaced since this server copied it, and be longer now."""
    return [places[row.key][row.position] for row in rows if row.position < len(places.get(row.key, ()))]


def _as_numbers(vector: bytes) -> list[int] | None:
    return np.frombuffer(vector, np.int8).tolist() if vector else None


def _as_bytes(embedding: Any) -> bytes:
    return b"" if embedding is None else np.asarray(embedding).astype(np.int8).tobytes()
