"""The inbox's file, with a log of shifts and each watch's memory beside it, so that one commit covers all three."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ambient_lessons.l00.baseline import Item
from ambient_lessons.l00.story import Clock
from ambient_lessons.l01.scheduler import Due
from ambient_lessons.l02.watcher import snapshot_of
from ambient_lessons.l05.inbox import Inbox
from ambient_lessons.l06.shift import Memory

SCHEMA = """
CREATE TABLE IF NOT EXISTS shifts (
    watch TEXT, slot INTEGER, at TEXT, missed INTEGER, status TEXT, attempts INTEGER DEFAULT 0,
    outcome TEXT DEFAULT '', note TEXT DEFAULT '', tokens INTEGER DEFAULT 0, PRIMARY KEY (watch, slot));
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


@dataclass(frozen=True)
class Shift:
    watch: str
    slot: int
    at: datetime
    missed: int
    status: str  # running, done, crashed or skipped
    attempts: int
    outcome: str
    note: str
    tokens: int


class Store(Inbox):
    def __init__(self, path: Path | str, clock: Clock) -> None:
        super().__init__(path, clock)
        self.db.executescript(SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:  # commits, or rolls back on an exception
            yield

    def shifts(self, watch: str | None = None) -> list[Shift]:
        rows = self.db.execute("SELECT * FROM shifts WHERE watch = coalesce(?, watch) ORDER BY rowid", (watch,))
        return [Shift(name, slot, datetime.fromisoformat(at), *rest) for name, slot, at, *rest in rows]

    def open_shift(self, watch: str, due: Due, status: str) -> Shift:
        self.db.execute(
            "INSERT INTO shifts (watch, slot, at, missed, status) VALUES (?, ?, ?, ?, ?)",
            (watch, due.slot, self.clock().isoformat(), due.missed, status),
        )
        return self.shifts(watch)[-1]

    def count_attempt(self, shift: Shift) -> None:
        self.db.execute(
            "UPDATE shifts SET attempts = attempts + 1 WHERE watch = ? AND slot = ?", (shift.watch, shift.slot)
        )

    def close_shift(self, shift: Shift, status: str, outcome: str, note: str, tokens: int) -> None:
        self.db.execute(
            "UPDATE shifts SET status = ?, outcome = ?, note = ?, tokens = ? WHERE watch = ? AND slot = ?",
            (status, outcome, note, tokens, shift.watch, shift.slot),
        )

    def get(self, key: str) -> str | None:
        row = self.db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def put(self, key: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def recall(self, watch: str) -> Memory | None:
        """Return the snapshot and the conclusions that the watch last committed, if any."""
        saved = self.get(f"memory:{watch}")
        if saved is None:
            return None
        items, conclusions = json.loads(saved)
        snapshot = snapshot_of(Item(*pair) for pair in items)
        return Memory(snapshot, [Item(*pair) for pair in conclusions])

    def remember(self, watch: str, memory: Memory) -> None:
        items = [(item.section, item.text) for item in memory.snapshot.values()]
        conclusions = [(item.section, item.text) for item in memory.conclusions]
        self.put(f"memory:{watch}", json.dumps([items, conclusions]))
