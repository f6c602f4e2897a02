"""The part of a passage index that holds vectors."""

from typing import Any

from evidencekit.retrieval.index import PassageIndex


class StoredVectors:
    """Vectors as bytes, by passage id. An empty one marks a passage that the model could not embed."""

    def __init__(self, index: PassageIndex) -> None:
        self._index = index

    def _value(self, sql: str) -> Any:
        rows = self._index.rows(sql)
        return rows[0][0] if rows else None

    def embedder(self) -> str | None:
        """Return the name of the model that made the vectors, if there are any."""
        name: str | None = self._value(
            "SELECT value FROM facts WHERE name = 'embedder' AND EXISTS (SELECT 1 FROM vectors)"
        )
        return name

    def width(self) -> int | None:
        """Return how many numbers each vector has."""
        width: int | None = self._value("SELECT length(vector) FROM vectors WHERE vector != x'' LIMIT 1")
        return width

    def generation(self) -> int:
        """Return a number that changes when vectors are added."""
        return int(self._value("SELECT max(passage) FROM vectors") or 0)

    def missing(self) -> list[int]:
        """Return the passages that have no vector yet."""
        rows = self._index.rows("SELECT id FROM passages WHERE id NOT IN (SELECT passage FROM vectors)")
        return [passage for (passage,) in rows]

    def all(self) -> dict[int, bytes]:
        """Return every vector, in the order of the passages."""
        return dict(self._index.rows("SELECT passage, vector FROM vectors WHERE vector != x'' ORDER BY passage"))

    def of(self, key: str, ids: range) -> dict[int, bytes]:
        """Return the vectors of one document, whose passages have these ids, by position."""
        sql = "SELECT passage - ?1, vector FROM vectors WHERE passage >= ?1 AND passage < ?2"
        return dict(self._index.rows(sql, ids.start, ids.stop))

    def save(self, embedder: str, vectors: dict[int, bytes]) -> None:
        """Store vectors for those of the passages that still exist."""
        with self._index.transaction() as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES ('embedder', ?)", (embedder,))
            rows = [(vector, passage) for passage, vector in vectors.items()]
            db.executemany("INSERT OR REPLACE INTO vectors SELECT id, ? FROM passages WHERE id = ?", rows)

    def clear(self) -> None:
        """Delete every vector."""
        self._index.rows("DELETE FROM vectors")
