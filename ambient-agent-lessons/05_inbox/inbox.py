"""A durable inbox: messages, requests for approval and their answers are rows in SQLite, so nobody has to wait."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from ambient_lessons.l00.story import Clock
from ambient_lessons.l04.proactivity import Channel

SCHEMA = """CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, channel TEXT NOT NULL, watch TEXT NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, state TEXT NOT NULL, at TEXT NOT NULL, read INTEGER NOT NULL DEFAULT 0)"""


class Agency(StrEnum):
    TELL = "tell"
    PROPOSE = "propose"
    ACT = "act"


@dataclass(frozen=True)
class Action:
    name: str
    reversible: bool  # set by whoever writes the action, never by the model


@dataclass(frozen=True)
class Message:
    id: int
    key: str
    channel: Channel
    watch: str
    title: str
    body: str
    state: str  # an action is waiting, rejected, approved or done; an outage is open or closed
    at: datetime
    read: bool


class Inbox:
    def __init__(self, path: Path | str, clock: Clock) -> None:
        self.clock = clock
        self.db = sqlite3.connect(path, isolation_level=None)  # each statement commits, unless we say BEGIN
        self.db.execute(SCHEMA)

    def close(self) -> None:
        self.db.close()

    def post(self, key: str, channel: Channel, watch: str, title: str, body: str = "", state: str = "") -> None:
        """Store a message. `key` identifies the event, so a retry that posts it again changes nothing."""
        self.db.execute(
            "INSERT INTO messages (key, channel, watch, title, body, state, at) VALUES (?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (key) DO NOTHING",
            (key, channel.value, watch, title, body, state, self.clock().isoformat()),
        )

    def messages(self, channel: Channel | None = None) -> list[Message]:
        """Return the messages of one channel, or of all, the oldest first."""
        rows = self.db.execute("SELECT * FROM messages ORDER BY id")
        found = [
            Message(number, key, Channel(kind), watch, title, body, state, datetime.fromisoformat(at), bool(read))
            for number, key, kind, watch, title, body, state, at, read in rows
        ]
        if channel is None:
            return found
        return [message for message in found if message.channel == channel]

    def mark_read(self, number: int) -> None:
        self.db.execute("UPDATE messages SET read = 1 WHERE id = ?", (number,))

    def trouble(self, watch: str, title: str) -> None:
        """Open an alert for this watch, unless one is already open."""
        alerts = [alert for alert in self.messages(Channel.ALERT) if alert.watch == watch]
        if not any(alert.state == "open" for alert in alerts):
            self.post(f"trouble:{watch}:{len(alerts)}", Channel.ALERT, watch, title, state="open")

    def all_clear(self, watch: str) -> None:
        """Close the watch's open alert, if it has one, and note the recovery in the digest."""
        for alert in self.messages(Channel.ALERT):
            if alert.watch == watch and alert.state == "open":
                self.post(f"clear:{alert.id}", Channel.DIGEST, watch, "Working again")
                self._move(alert.id, "open", "closed")

    def suggest(self, key: str, watch: str, action: Action, agency: Agency) -> None:
        """Record an action and return at once. One that cannot be undone needs approval, even at ACT."""
        if agency is Agency.PROPOSE:
            self.post(key, Channel.PROPOSAL, watch, action.name, state="waiting")
        elif agency is Agency.ACT and action.reversible:
            self.post(key, Channel.DIGEST, watch, action.name, state="approved")
        elif agency is Agency.ACT:
            self.post(key, Channel.APPROVAL, watch, action.name, state="waiting")

    def decide(self, number: int, approve: bool) -> bool:
        """Record the user's answer. Return False if the message is not waiting: only the first answer counts."""
        return self._move(number, "waiting", "approved" if approve else "rejected")

    def carry_out(self, perform: Callable[[str, str], None]) -> None:
        """Perform each approved action. A crash before "done" repeats it, so `perform` gets the idempotency key."""
        for message in self.messages():
            if message.state == "approved":
                perform(message.key, message.title)
                self._move(message.id, "approved", "done")

    def _move(self, number: int, old: str, new: str) -> bool:
        moved = self.db.execute("UPDATE messages SET state = ? WHERE id = ? AND state = ?", (new, number, old))
        return moved.rowcount == 1
