"""The passage index: SQLite FTS5. It is a cache, so an index of another version is rebuilt."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.documents.model import Document, Link
from evidencekit.outcomes import Failure
from evidencekit.retrieval.passages import Passage, passages_of
from evidencekit.retrieval.terms import terms

VERSION = 1  # raise it when readers or passages change: every source is then read again
TERMS_VERSION = 1  # raise it when only the terms change: they are derived again from the stored passages
_SCHEMA = """
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, fingerprint TEXT, url TEXT, title TEXT, via TEXT,
    accessed_at TEXT, sha256 TEXT, marked_up INTEGER, problem TEXT, passages INTEGER, links BLOB, snapshot BLOB);
CREATE INDEX IF NOT EXISTS documents_by_size ON documents (passages);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER, data TEXT);
CREATE INDEX IF NOT EXISTS passages_by_document ON passages (document);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, near, far, tokenize="ascii tokenchars '._'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
CREATE TABLE IF NOT EXISTS vectors (passage INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
"""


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


@dataclass
class Hit:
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


_ENTRY = "documents.key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, passages"


def _entry(row: Any) -> Entry:
    key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, count = row
    failure = Failure(*json.loads(problem)) if problem else None
    return Entry(key, fingerprint, url, title, via, accessed_at, sha256, bool(marked_up), failure, count)


class PassageIndex:
    """Safe across threads and processes. With no path it lives in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._lock = threading.RLock()
        if path is None:
            self._db = _connect(":memory:")
            return
        from filelock import FileLock

        path = path.with_suffix(f".v{VERSION}.sqlite")
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".open")):
            try:
                self._db = _connect(path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:  # a damaged cache
                path.unlink()
                self._db = _connect(path)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def entries(self) -> dict[str, Entry]:
        return {row[0]: _entry(row) for row in self.rows(f"SELECT {_ENTRY} FROM documents")}

    def entry(self, key: str) -> Entry | None:
        found = self.rows(f"SELECT {_ENTRY} FROM documents WHERE key = ?", key)
        return _entry(found[0]) if found else None

    def put(self, key: str, content: Document | Failure, fingerprint: str = "") -> None:
        """Replace what is held under `key`, all or nothing."""
        failed = isinstance(content, Failure)
        document = Document(key, "", []) if isinstance(content, Failure) else content
        problem = [content.reason, content.detail] if isinstance(content, Failure) else None
        problem = problem or (["partly_read", "; ".join(document.notes)] if document.notes else None)
        title = terms(document.title)
        rows = [
            (
                json.dumps([getattr(passage, name) for name in Passage.__slots__], ensure_ascii=False),
                *_fields(passage, title),
            )
            for passage in passages_of(document)
        ]
        links = zlib.compress(json.dumps(document.links if document.via != "file" else []).encode(), 1)
        values = (
            *(key, fingerprint, document.url, document.title, document.via, document.accessed_at),
            *("" if failed else document.sha256, document.marked_up, problem and json.dumps(problem), len(rows)),
            *(links, zlib.compress(document.text.encode("utf-8", "replace"), 1)),
        )
        with self.transaction() as db:
            _delete(db, key)
            owner = db.execute(f"INSERT INTO documents VALUES (NULL{', ?' * len(values)})", values).lastrowid
            for data, *fields in rows:
                row = db.execute("INSERT INTO passages VALUES (NULL, ?, ?)", (owner, data)).lastrowid
                db.execute("INSERT INTO words (rowid, body, near, far) VALUES (?, ?, ?, ?)", (row, *fields))

    def remove(self, keys: Iterable[str]) -> None:
        for key in keys:
            with self.transaction() as db:
                _delete(db, key)

    def touch(self, key: str, accessed_at: str) -> None:
        self.rows("UPDATE documents SET accessed_at = ? WHERE key = ?", accessed_at, key)

    def snapshot(self, entry: Entry) -> str | None:
        """None when another process has replaced the document since it was searched."""
        found = self.rows("SELECT snapshot FROM documents WHERE key = ? AND sha256 = ?", entry.key, entry.sha256)
        return zlib.decompress(found[0][0]).decode() if found else None

    def text_at(self, url: str) -> str | None:
        found = self.rows("SELECT snapshot FROM documents WHERE url = ? AND sha256 != ''", url)
        return zlib.decompress(found[0][0]).decode() if found else None

    def links(self, key: str) -> list[Link]:
        found = self.rows("SELECT links FROM documents WHERE key = ?", key)
        return [Link(*pair) for pair in json.loads(zlib.decompress(found[0][0]))] if found else []

    def generation(self) -> str:
        """Differs whenever a document is added, edited or removed."""
        return str(
            self.rows("SELECT count(*), (SELECT seq FROM sqlite_sequence WHERE name = 'documents') FROM documents")[0]
        )

    def size(self) -> int:
        return int(self.rows("SELECT total(passages) FROM documents")[0][0])

    def frequency(self, term: str) -> int:
        found = self.rows("SELECT doc FROM vocabulary WHERE term = ?", term)
        return int(found[0][0]) if found else 0

    def match(self, wanted: list[str], limit: int) -> list[int]:
        if not wanted:
            return []
        query = " OR ".join('"' + term.replace('"', '""') + '"' for term in wanted)
        sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 1, 1.5, 0.5) LIMIT ?"
        return [row[0] for row in self.rows(sql, query, limit)]

    def first(self, limit: int) -> list[int]:
        return [row[0] for row in self.rows("SELECT id FROM passages ORDER BY id LIMIT ?", limit)]

    def hits(self, ids: Iterable[int]) -> list[Hit]:
        sql = (
            f"SELECT p.id, data, body, near, far, {_ENTRY} FROM json_each(?) j JOIN passages p ON p.id = j.value"
            " JOIN words ON words.rowid = p.id JOIN documents ON documents.id = p.document"
        )
        return [
            Hit(Passage(*json.loads(data)), _entry(entry), (body.split(), near.split(), far.split()), self, number)
            for number, data, body, near, far, *entry in self.rows(sql, json.dumps(list(ids)))
        ]


def _fields(passage: Passage, title: list[str]) -> tuple[str, str, str]:
    far = dict.fromkeys(title + terms(" ".join(passage.section[:-1])))
    return " ".join(terms(passage.body)), " ".join(terms("".join(passage.section[-1:]))), " ".join(far)


def _renew_terms(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA user_version").fetchone()[0] == TERMS_VERSION:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM words")
        stored = db.execute("SELECT p.id, data, title FROM passages p JOIN documents d ON d.id = p.document")
        rows = ((number, *_fields(Passage(*json.loads(data)), terms(title))) for number, data, title in stored)
        db.executemany("INSERT INTO words (rowid, body, near, far) VALUES (?, ?, ?, ?)", rows)
        db.execute(f"PRAGMA user_version = {TERMS_VERSION}")


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=120, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {_SCHEMA}")
        _renew_terms(db)
    except sqlite3.Error:
        db.close()
        raise
    return db


def _delete(db: sqlite3.Connection, key: str) -> None:
    for (owner,) in db.execute("DELETE FROM documents WHERE key = ? RETURNING id", (key,)).fetchall():
        gone = db.execute("DELETE FROM passages WHERE document = ? RETURNING id", (owner,)).fetchall()
        db.executemany("DELETE FROM words WHERE rowid = ?", gone)
        db.executemany("DELETE FROM vectors WHERE passage = ?", gone)
