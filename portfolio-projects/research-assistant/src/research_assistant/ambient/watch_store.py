"""Watches, their baselines, and the record of their shifts."""

import secrets
import zlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from evidencekit.core.database import Database
from evidencekit.core.outcomes import NotFoundError, UsageError
from research_assistant.ambient.briefing import Conclusion
from research_assistant.ambient.model import Capture, Change, Message, Shift, Watch, WatchSpec
from research_assistant.ambient.tables import baselines, marks, shifts, watches

MAX_WATCHES = 20_000
_UNSEEN = {"digest": "", "validators": "", "quiet": 0, "failures": 0, "problem": ""}
_STATE = ("due_at", "checked_at", "version", "digest", "validators", "quiet", "failures", "problem")
_ADVANCE = (
    update(watches)
    .where(watches.c.id == bindparam("own"), watches.c.version == bindparam("seen"))
    .values({name: bindparam(name) for name in _STATE})
)


@dataclass
class Entry:
    """All that one shift leaves behind. It is stored in one transaction, which is what makes a change exactly-once."""

    before: Watch
    after: Watch
    shift: Shift
    capture: Capture | None = None
    conclusions: list[Conclusion] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)


def _watch(row: Any) -> Watch:
    values = row._asdict()
    spec = dict(values.pop("spec"))
    trusted = spec.pop("trusted")
    del values["name"]
    return Watch(spec=WatchSpec.model_validate(spec), trusted=trusted, **values)


class WatchStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, spec: WatchSpec, trusted: bool, now: str) -> Watch:
        with self.database.write() as db:
            if db.scalar(select(watches.c.id).where(watches.c.name == spec.name)):
                raise UsageError(f"there is already a watch named {spec.name}")
            if db.scalar(select(func.count()).select_from(watches)) >= MAX_WATCHES:  # type: ignore[operator]
                raise UsageError(f"one home holds at most {MAX_WATCHES:,} watches")
            values = {"id": secrets.token_hex(6), "name": spec.name, "paused": False, "created_at": now, "due_at": now}
            db.execute(
                insert(watches).values(spec={**spec.model_dump(), "trusted": trusted}, version=0, **values, **_UNSEEN)
            )
        return self.get(spec.name)

    def edit(self, watch: Watch, spec: WatchSpec, trusted: bool, now: str) -> None:
        """A new source starts from a first look. A new selector does not: it is applied to the old capture too."""
        moved = (spec.target, spec.kind, spec.browser) != (watch.spec.target, watch.spec.kind, watch.spec.browser)
        values = {"spec": {**spec.model_dump(), "trusted": trusted}, "version": watches.c.version + 1, "due_at": now}
        with self.database.write() as db:
            db.execute(update(watches).where(watches.c.id == watch.id).values(**values, **(_UNSEEN if moved else {})))
            if moved:
                db.execute(delete(baselines).where(baselines.c.watch_id == watch.id))

    def get(self, name: str) -> Watch:
        found = self.database.rows(select(watches).where(watches.c.name == name))
        if not found:
            raise NotFoundError(f"there is no watch named {name!r}; `watch list` shows them")
        return _watch(found[0])

    def all(self) -> list[Watch]:
        return list(map(_watch, self.database.rows(select(watches).order_by(watches.c.created_at, watches.c.name))))

    def due(self, now: str, busy: set[str]) -> list[Watch]:
        """Ids first: during a large sweep nearly all that are due are already under way."""
        query = select(watches.c.id).where(watches.c.due_at <= now, ~watches.c.paused)
        waiting = [name for (name,) in self.database.rows(query) if name not in busy]
        rows = (
            self.database.rows(select(watches).where(watches.c.id.in_(waiting)).order_by(watches.c.due_at))
            if waiting
            else []
        )
        return list(map(_watch, rows))

    def pause(self, name: str, paused: bool) -> None:
        self.database.change(update(watches).where(watches.c.id == self.get(name).id).values(paused=paused))

    def remove(self, name: str) -> None:
        self.database.change(delete(watches).where(watches.c.id == self.get(name).id))

    def baseline(self, watch: Watch) -> tuple[Capture, list[Conclusion]] | None:
        found = self.database.rows(select(baselines).where(baselines.c.watch_id == watch.id))
        return (Capture(zlib.decompress(found[0].body), **found[0].about), found[0].conclusions) if found else None

    def record(self, db: Connection, entries: list[Entry]) -> None:
        states = [
            {"own": e.before.id, "seen": e.before.version, **{n: getattr(e.after, n) for n in _STATE}} for e in entries
        ]
        db.execute(_ADVANCE, states)
        rows = [
            {
                "watch_id": e.before.id,
                "at": e.shift.at,
                "outcome": e.shift.outcome,
                "tokens": e.shift.tokens,
                "record": {**vars(e.shift), "changes": list(map(vars, e.shift.changes))},
            }
            for e in entries
        ]
        db.execute(insert(shifts), rows)
        captured = [
            {
                "watch_id": e.before.id,
                "body": zlib.compress(e.capture.body, 1),
                "about": _about(e.capture),
                "conclusions": e.conclusions,
            }
            for e in entries
            if e.capture
        ]
        if captured:
            db.execute(delete(baselines).where(baselines.c.watch_id.in_([row["watch_id"] for row in captured])))
            db.execute(insert(baselines), captured)

    def shifts(self, watch_ids: list[str] | None = None, limit: int = 100, outcome: str = "") -> list[Shift]:
        """The newest first."""
        query = select(shifts.c.record).order_by(shifts.c.id.desc()).limit(limit)
        query = query if watch_ids is None else query.where(shifts.c.watch_id.in_(watch_ids))
        records = [
            row.record for row in self.database.rows(query.where(shifts.c.outcome == outcome) if outcome else query)
        ]
        return [
            Shift(**{**record, "changes": [Change(**change) for change in record["changes"]]}) for record in records
        ]

    def totals(self, start: str, end: str) -> dict[str, tuple[int, int]]:
        """Outcome -> (shifts, tokens)."""
        query = select(shifts.c.outcome, func.count(), func.sum(shifts.c.tokens)).where(
            shifts.c.at >= start, shifts.c.at < end
        )
        return {
            outcome: (count, tokens) for outcome, count, tokens in self.database.rows(query.group_by(shifts.c.outcome))
        }

    def prune(self, before: str) -> None:
        self.database.change(delete(shifts).where(shifts.c.at < before, shifts.c.outcome != "researched"))

    def mark(self, name: str) -> str | None:
        found = self.database.rows(select(marks.c.value).where(marks.c.name == name))
        return found[0][0] if found else None

    def set_mark(self, name: str, value: str) -> None:
        with self.database.write() as db:
            db.execute(delete(marks).where(marks.c.name == name))
            db.execute(insert(marks).values(name=name, value=value))


def _about(capture: Capture) -> dict[str, Any]:
    about = asdict(replace(capture, body=b""))
    del about["body"]
    return about
