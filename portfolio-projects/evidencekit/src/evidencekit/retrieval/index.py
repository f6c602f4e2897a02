"""The passage index: documents cut into passages, searched with SQLite's FTS5."""

import copy
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.documents.formats import edition, file_name, format_of
from evidencekit.documents.model import Document, Link
from evidencekit.language.terms import terms
from evidencekit.retrieval.index_file import ADD_WORDS, open_index, searched_fields
from evidencekit.retrieval.passages import Passage, passages_of

_FIELD_WEIGHTS = "1, 1.5, 0.5"  # of a passage's body, its nearest heading and its other headings
_CONTENT = ("key", "fingerprint", "url", "title", "sha256", "problem", "passages", "links")
_ENTRY = (
    "documents.key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, passages,"
    " (SELECT edition FROM editions WHERE document = documents.id)"
)


@dataclass(frozen=True)
class Entry:
    """What the index knows of one source. `problem` is why it, or a part of it, was not read."""

    key: str
    fingerprint: str
    url: str
    title: str
    via: str
    accessed_at: str
    sha256: str
    marked_up: bool
    problem: Failure | None
    passages: int
    edition: str = ""  # of the readers that read it; release 1.0.0 recorded none

    @property
    def is_outdated(self) -> bool:
        """Whether its reader has been improved or replaced since."""
        recorded = self.edition or f"{format_of(file_name(self.key))}/1"
        return recorded != edition(self.key)


@dataclass
class Hit:
    """A passage that a search found, and the scores that ranking gives it."""

    passage: Passage
    entry: Entry
    fields: tuple[list[str], list[str], list[str]]  # the terms of its body, nearest heading and other headings
    index: "PassageIndex"
    id: int
    lexical: float = 0.0
    coverage: float = 0.0  # the share of the question's weight that it matches
    similarity: float | None = None  # of its embedding to the question's
    relevance: float | None = None  # a local model's judgement, where one speaks the language
    score: float = 0.0

    @property
    def heading_terms(self) -> list[str]:
        """The terms of the heading that it stands under."""
        return self.fields[1]

    @property
    def place(self) -> tuple[int, int]:
        """What identifies it among the hits of several indexes."""
        return id(self.index), self.id


def problem_of(content: Document | Failure) -> Failure | None:
    """Return why a source, or a part of it, was not read."""
    if isinstance(content, Failure):
        return content
    return Failure("partly_read", "; ".join(content.notes)) if content.notes else None


class PassageIndex:
    """Stores documents as passages, and searches them. With no path it lives in memory.

    It is safe across threads and processes.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._lock = threading.RLock()
        self._db = open_index(path)
        self._unseen: list[int] = []  # documents that searches pass over

    def close(self) -> None:
        """Close the file."""
        with self._lock:
            self._db.close()

    def only(self, keys: set[str]) -> "PassageIndex":
        """Return a view that searches only these documents. It shares this index's connection."""
        view = copy.copy(self)
        view._unseen = [number for number, key in self.rows("SELECT id, key FROM documents") if key not in keys]
        return view

    def _is_seen(self, column: str) -> str:
        return f"{column} NOT IN ({', '.join(map(str, self._unseen))})"

    def _has_seen_document(self, column: str) -> str:
        if not self._unseen:
            return "true"
        return f"EXISTS (SELECT 1 FROM passages WHERE id = {column} AND {self._is_seen('document')})"

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run one statement, and return its rows."""
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write several things, or none of them."""
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Read several things from one state of the index, whatever other processes write meanwhile."""
        with self._lock, self._db:
            self._db.execute("BEGIN")
            yield

    def entries(self) -> dict[str, Entry]:
        """Return every source, by its key."""
        found = map(_entry, self.rows(f"SELECT {_ENTRY} FROM documents"))
        return {entry.key: entry for entry in found}

    def entry(self, key: str) -> Entry | None:
        """Return one source."""
        found = self.rows(f"SELECT {_ENTRY} FROM documents WHERE key = ?", key)
        return _entry(found[0]) if found else None

    def put(self, key: str, content: Document | Failure, fingerprint: str = "") -> None:
        """Replace what is held under `key`, all or nothing. A passage that is still there keeps its vector."""
        document = content if isinstance(content, Document) else Document(key, "", [])
        title = terms(document.title)
        passages = [(passage.to_json(), searched_fields(passage, title)) for passage in passages_of(document)]
        row = _document_row(key, content, document, fingerprint, len(passages))
        with self.transaction() as db:
            if self._holds(row):  # another run was first, and may be searching those passages now
                self.touch(key, document.accessed_at)
                return
            vectors = _vectors_by_passage(db, key)
            _delete(db, key)
            blanks = ", ".join("?" * len(row))
            owner = db.execute(f"INSERT INTO documents ({', '.join(row)}) VALUES ({blanks})", [*row.values()]).lastrowid
            db.execute("INSERT INTO editions VALUES (?, ?)", (owner, edition(key)))
            if document.details:
                db.execute("INSERT INTO details VALUES (?, ?)", (owner, json.dumps(document.details)))
            for data, fields in passages:
                number = db.execute("INSERT INTO passages VALUES (NULL, ?, ?)", (owner, data)).lastrowid
                db.execute(ADD_WORDS, (number, *fields))
                if vectors and (vector := vectors.get(Passage.identity(data))):
                    db.execute("INSERT INTO vectors VALUES (?, ?)", (number, vector))

    def _holds(self, row: dict[str, object]) -> bool:
        entry = self.entry(str(row["key"]))
        if entry is None or entry.is_outdated or not entry.fingerprint:
            return False
        same = " AND ".join(f"{column} IS ?" for column in _CONTENT)
        return bool(self.rows(f"SELECT 1 FROM documents WHERE {same}", *(row[column] for column in _CONTENT)))

    def remove(self, keys: Iterable[str]) -> None:
        """Drop these sources, with their passages and vectors."""
        for key in keys:
            with self.transaction() as db:
                _delete(db, key)

    def touch(self, key: str, accessed_at: str) -> None:
        """Note that a source was found unchanged."""
        self.rows("UPDATE documents SET accessed_at = ? WHERE key = ?", accessed_at, key)

    def _unpacked(self, sql: str, *values: object) -> str | None:
        found = self.rows(sql, *values)
        return zlib.decompress(found[0][0]).decode() if found else None

    def snapshot(self, entry: Entry) -> str | None:
        """Return a source's text; None when another process has replaced it since it was searched."""
        return self._unpacked("SELECT snapshot FROM documents WHERE key = ? AND sha256 = ?", entry.key, entry.sha256)

    def text_at(self, url: str) -> str | None:
        """Return the text that was read at an address."""
        sql = f"SELECT snapshot FROM documents WHERE url = ? AND sha256 != '' AND {self._is_seen('id')}"
        return self._unpacked(sql, url)

    def links(self, key: str) -> list[Link]:
        """Return where a web page points."""
        stored = self._unpacked("SELECT links FROM documents WHERE key = ?", key)
        return [Link(*pair) for pair in json.loads(stored or "[]")]

    def details(self, key: str) -> dict[str, str]:
        """Return what a source declares about itself, such as its date."""
        found = self.rows("SELECT data FROM details JOIN documents ON documents.id = document WHERE key = ?", key)
        return dict(json.loads(found[0][0])) if found else {}

    def hits_at(self, url: str) -> list[Hit]:
        """Return all the passages of the document at an address, in order."""
        document = f"SELECT id FROM documents WHERE ? IN (key, url) AND {self._is_seen('id')} LIMIT 1"
        numbers = self.rows(f"SELECT id FROM passages WHERE document = ({document}) ORDER BY id", url)
        return self.hits(number for (number,) in numbers)

    def generation(self) -> str:
        """Return a text that differs whenever a document is added, edited or removed."""
        last_id = "SELECT seq FROM sqlite_sequence WHERE name = 'documents'"
        return str(self.rows(f"SELECT count(*), ({last_id}) FROM documents")[0])

    def size(self) -> int:
        """Count the passages."""
        return int(self.rows(f"SELECT total(passages) FROM documents WHERE {self._is_seen('id')}")[0][0])

    def frequency(self, term: str) -> int:
        """Count the passages that hold a term."""
        if self._unseen:
            sql = f"SELECT count(*) FROM words WHERE words MATCH ? AND {self._has_seen_document('words.rowid')}"
            found = self.rows(sql, _any_of([term]))
        else:
            found = self.rows("SELECT doc FROM vocabulary WHERE term = ?", term)
        return int(found[0][0]) if found else 0

    def match(self, wanted: list[str], limit: int) -> list[int]:
        """Return the ids of the passages that match any of the terms, the best by BM25 first."""
        if not wanted:
            return []
        sql = (
            f"SELECT rowid FROM words WHERE words MATCH ? AND {self._has_seen_document('words.rowid')}"
            f" ORDER BY bm25(words, {_FIELD_WEIGHTS}) LIMIT ?"
        )
        return [number for (number,) in self.rows(sql, _any_of(wanted), limit)]

    def first(self, limit: int) -> list[int]:
        """Return the ids of the first passages."""
        sql = f"SELECT id FROM passages WHERE {self._is_seen('document')} ORDER BY id LIMIT ?"
        return [number for (number,) in self.rows(sql, limit)]

    def openings(self) -> list[str]:
        """Return the first passage of each document, as JSON."""
        first = "SELECT min(id) FROM passages WHERE document = documents.id"
        sql = f"SELECT data FROM documents JOIN passages ON passages.id = ({first}) WHERE {self._is_seen('document')}"
        return [data for (data,) in self.rows(sql)]

    def in_document_of(self, hit: Hit) -> dict[int, Passage]:
        """Return all the passages of a hit's document, in order, by their ids."""
        sql = "SELECT id, data FROM passages WHERE document = (SELECT document FROM passages WHERE id = ?) ORDER BY id"
        return {number: Passage.from_json(data) for number, data in self.rows(sql, hit.id)}

    def hits(self, ids: Iterable[int]) -> list[Hit]:
        """Load passages by their ids."""
        sql = (
            f"SELECT p.id, data, body, near, far, {_ENTRY} FROM json_each(?) j JOIN passages p ON p.id = j.value"
            " JOIN words ON words.rowid = p.id JOIN documents ON documents.id = p.document"
        )
        return [self._hit(row) for row in self.rows(sql, json.dumps(list(ids)))]

    def _hit(self, row: Any) -> Hit:
        number, data, body, near, far, *entry = row
        fields = (body.split(), near.split(), far.split())
        return Hit(Passage.from_json(data), _entry(entry), fields, self, number)


def _any_of(wanted: list[str]) -> str:
    return " OR ".join('"' + term.replace('"', '""') + '"' for term in wanted)


def _entry(row: Any) -> Entry:
    key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, count, read_by = row
    failure = Failure(*json.loads(problem)) if problem else None
    return Entry(key, fingerprint, url, title, via, accessed_at, sha256, bool(marked_up), failure, count, read_by or "")


def _document_row(
    key: str, content: Document | Failure, document: Document, fingerprint: str, passages: int
) -> dict[str, object]:
    problem = problem_of(content)
    links = [] if document.via == "file" else document.links  # only a crawl follows them
    return {
        "key": key,
        "fingerprint": fingerprint,
        "url": document.url,
        "title": document.title,
        "via": document.via,
        "accessed_at": document.accessed_at,
        "sha256": "" if isinstance(content, Failure) else document.sha256,
        "marked_up": document.marked_up,
        "problem": json.dumps([problem.reason, problem.detail]) if problem else None,
        "passages": passages,
        "links": zlib.compress(json.dumps(links).encode(), 1),
        "snapshot": zlib.compress(document.text.encode("utf-8", "replace"), 1),
    }


def _vectors_by_passage(db: sqlite3.Connection, key: str) -> dict[str, bytes]:
    sql = (
        "SELECT data, vector FROM documents d JOIN passages p ON p.document = d.id"
        " JOIN vectors v ON v.passage = p.id WHERE d.key = ?"
    )
    return {Passage.identity(data): vector for data, vector in db.execute(sql, (key,))}


def _delete(db: sqlite3.Connection, key: str) -> None:
    for (owner,) in db.execute("DELETE FROM documents WHERE key = ? RETURNING id", (key,)).fetchall():
        db.execute("DELETE FROM editions WHERE document = ?", (owner,))
        db.execute("DELETE FROM details WHERE document = ?", (owner,))
        gone = db.execute("DELETE FROM passages WHERE document = ? RETURNING id", (owner,)).fetchall()
        db.executemany("DELETE FROM words WHERE rowid = ?", gone)
        db.executemany("DELETE FROM vectors WHERE passage = ?", gone)
        db.executemany("DELETE FROM growing_vectors WHERE passage = ?", gone)
