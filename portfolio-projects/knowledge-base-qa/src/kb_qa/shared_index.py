"""With PostgreSQL, the documents are there, and each server's passage index is a copy that it keeps up to date."""

import secrets
import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pgvector.sqlalchemy import VECTOR
from sqlalchemy import Boolean, column, delete, insert, select, table

from evidencekit.core.database import Database
from evidencekit.core.evidence import digest
from evidencekit.retrieval.index import PassageIndex
from evidencekit.retrieval.index_writing import Prepared, delete_document
from evidencekit.retrieval.passages import Passage
from evidencekit.retrieval.transfer import pack, unpack
from kb_qa.records import ELSEWHERE, source_of

facts = table("facts", column("name"), column("value"))
documents = table("documents", column("key"), column("revision"), column("packed"))
vectors = table(
    "vectors", *map(column, ("key", "position", "identity")), column("is_done", Boolean), column("embedding", VECTOR())
)
_REVISION = "revision of "  # begins the names of the copy's own facts


def identity_of(passage: str) -> str:
    """Return what tells whether a stored passage may keep its vector."""
    return digest(Passage.identity(passage))[:32]


def fact(database: Database, name: str) -> str | None:
    """Return a fact about the whole index."""
    row = database.first(select(facts.c.value).where(facts.c.name == name))
    return row.value if row else None


def set_fact(database: Database, name: str, value: str) -> None:
    """Replace one."""
    with database.write() as db:
        db.execute(delete(facts).where(facts.c.name == name))
        db.execute(insert(facts).values(name=name, value=value))


class SharedIndex(PassageIndex):
    """Writes go to PostgreSQL first. `refresh` brings in what other servers have written."""

    is_shared = True

    def __init__(self, path: Path, database: Database) -> None:
        super().__init__(path)
        self.database = database
        self._copied_state: str | None = ""
        self._copying = threading.RLock()

    def adopt(self, prepared: Prepared) -> None:
        """Store a document. A passage that is still there keeps its vector."""
        # The revision tells of the content alone. Machines with their own copies of a file differ in its times,
        # and each would otherwise make the other read it again, for ever.
        content = {name: value for name, value in prepared.row.items() if name not in ("fingerprint", "accessed_at")}
        revision = digest(repr([sorted(content.items()), prepared.passages, prepared.edition]))[:32]
        with self._copying:
            self._publish(prepared, revision)
            self._copy(prepared, revision)

    def _publish(self, prepared: Prepared, revision: str) -> None:
        key = prepared.key
        with self.database.write() as db:
            done = select(vectors.c.identity, vectors.c.embedding).where(vectors.c.key == key, vectors.c.is_done)
            kept = {row.identity: row.embedding for row in db.execute(done)}
            db.execute(delete(documents).where(documents.c.key == key))
            db.execute(insert(documents).values(key=key, revision=revision, packed=pack(prepared)))
            rows = []
            for position, (passage, _) in enumerate(prepared.passages):
                identity = identity_of(passage)
                state = {"is_done": identity in kept, "embedding": kept.get(identity)}
                rows.append({"key": key, "position": position, "identity": identity, **state})
            if rows:
                db.execute(insert(vectors), rows)
            set_fact(self.database, "documents", secrets.token_hex(8))

    def remove(self, keys: Iterable[str]) -> None:
        """Drop these sources, for every server."""
        for key in keys:
            with self._copying:
                with self.database.write() as db:
                    db.execute(delete(documents).where(documents.c.key == key))
                    set_fact(self.database, "documents", secrets.token_hex(8))
                self._drop_copy(key)

    def refresh(self) -> None:
        """Copy what has changed. If nothing has, this is one small query."""
        state = fact(self.database, "documents")
        if state == self._copied_state:
            return
        with self._copying:
            wanted = {
                row.key: row.revision for row in self.database.rows(select(documents.c.key, documents.c.revision))
            }
            noted = self.rows("SELECT name, value FROM facts WHERE name LIKE ?", f"{_REVISION}%")
            held = {name.removeprefix(_REVISION): revision for name, revision in noted}
            for key in held.keys() - wanted.keys():
                self._drop_copy(key)
            for key, _ in wanted.items() - held.items():
                if row := self.database.first(select(documents).where(documents.c.key == key)):
                    self._copy(unpack(key, row.packed), row.revision)
            self._copied_state = state

    def _copy(self, prepared: Prepared, revision: str) -> None:
        with self.transaction() as db:
            _as_seen_here(prepared).write(db)
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (_REVISION + prepared.key, revision))

    def _drop_copy(self, key: str) -> None:
        with self.transaction() as db:
            delete_document(db, key)
            db.execute("DELETE FROM facts WHERE name = ?", (_REVISION + key,))


def _as_seen_here(prepared: Prepared) -> Prepared:
    """Only a machine that has the file can tell whether it has changed. The others take it as it was read."""
    recorded = str(prepared.row["fingerprint"])
    if Path(source_of(prepared.key)).exists() or recorded.startswith(ELSEWHERE):
        return prepared
    return replace(prepared, row={**prepared.row, "fingerprint": ELSEWHERE + recorded})
