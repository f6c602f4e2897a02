"""Runs, their traces, and the snapshots that they quote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter
from sqlalchemy import Connection, Text, cast, delete, func, insert, or_, select, update

from evidencekit.core.database import Database
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import NotFoundError, UsageError
from research_assistant.records import SHIFT_RUN, Event, Found, Request, Result
from research_assistant.store.tables import branches, citations, events, publications, runs, snapshots

_FOUND = TypeAdapter(Found)
UNFINISHED = ("queued", "running")


@dataclass(frozen=True)
class Run:
    """`status` is a report's status, or queued, running, orphaned, interrupted or awaiting_approval."""

    run_id: str
    status: str
    created_at: str
    request: Request
    result: Result | None
    decision: str | None

    def listing(self) -> dict[str, Any]:
        done = self.result.model_dump(include={"engine", "report_path", "usage"}) if self.result else {}
        head = {"run_id": self.run_id, "status": self.status, "question": self.request.question}
        return {**head, "created_at": self.created_at, **done}


class RunStore:
    def __init__(self, database: Database, home: Path) -> None:
        self._db = database
        self._home = home

    def _lock(self, run_id: str) -> FileLock:
        (self._home / "locks").mkdir(exist_ok=True)
        return FileLock(self._home / "locks" / f"{run_id}.lock", thread_local=False)

    @contextmanager
    def owning(self, run_id: str) -> Iterator[None]:
        """The system frees this lock when its process dies. That, not a process id or an age, marks an orphan."""
        lock = self._lock(run_id)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            raise UsageError(f"run {run_id} is still running in another process") from None
        try:
            yield
        finally:
            lock.release()

    def create(self, run_id: str, request: Request, at: str) -> None:
        values = {"id": run_id, "question": request.question, "status": "queued", "created_at": at}
        self._db.change(insert(runs).values(request=request.model_dump(mode="json"), **values))

    def mark(self, run_id: str, status: str) -> None:
        self._db.change(update(runs).where(runs.c.id == run_id).values(status=status))

    def decide(self, run_id: str, decision: str) -> None:
        self._db.change(update(runs).where(runs.c.id == run_id).values(decision=decision, status="running"))

    def finish(self, result: Result, status: str, at: str) -> None:
        values = {"status": status, "result": result.model_dump(mode="json"), "finished_at": at}
        with self._db.write() as db:
            db.execute(update(runs).where(runs.c.id == result.run_id).values(values))
            for held in (citations, branches):
                db.execute(delete(held).where(held.c.run_id == result.run_id))
            for sha256 in {item.sha256 for item in result.evidence}:
                db.execute(insert(citations).values(sha256=sha256, run_id=result.run_id))

    def attach(self, result: Result) -> None:
        self._db.change(update(runs).where(runs.c.id == result.run_id).values(result=result.model_dump(mode="json")))

    def exists(self, run_id: str) -> bool:
        return bool(self._db.rows(select(runs.c.id).where(runs.c.id == run_id)))

    def get(self, name: str) -> Run:
        """By its id, or by a beginning or an end that only one id has."""
        either = or_(runs.c.id.startswith(name, autoescape=True), runs.c.id.endswith(name, autoescape=True))
        found = self._db.rows(select(runs).where(runs.c.id == name))
        found = found or (self._db.rows(select(runs).where(either).limit(2)) if name else [])
        if len(found) != 1:
            problem = "matches several runs" if found else "is not a run"
            raise NotFoundError(f"{name!r} {problem}; `research-assistant runs` lists them")
        return self._run(found[0])

    def recent(self, limit: int = 50, containing: str = "", statuses: tuple[str, ...] = ()) -> list[Run]:
        started = select(func.min(events.c.id)).where(events.c.run_id == runs.c.id).scalar_subquery()
        query = select(runs).order_by(runs.c.created_at.desc(), started.desc()).limit(limit)
        for word in containing.split():
            places = (runs.c.question, cast(runs.c.result["markdown"].as_string(), Text))
            query = query.where(or_(*(place.icontains(word, autoescape=True) for place in places)))
        return [
            self._run(row) for row in self._db.rows(query.where(runs.c.status.in_(statuses)) if statuses else query)
        ]

    def citing(self, sha256: str) -> list[Run]:
        query = select(runs).join(citations, citations.c.run_id == runs.c.id).where(citations.c.sha256 == sha256)
        return [self._run(row) for row in self._db.rows(query.order_by(runs.c.created_at.desc()))]

    def _run(self, row: Any) -> Run:
        status = row.status
        if status in UNFINISHED:
            try:
                with self._lock(row.id).acquire(timeout=0.1):
                    row = self._db.rows(select(runs).where(runs.c.id == row.id))[0]  # it may just have finished
                    status = "orphaned" if row.status in UNFINISHED else row.status
            except Timeout:
                pass
        result = Result.model_validate(row.result) if row.result else None
        return Run(row.id, status, row.created_at, Request.model_validate(row.request), result, row.decision)

    def add_event(self, run_id: str, event: Event) -> Event:
        with self._db.write() as db:
            return _add_event(db, run_id, event)

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        query = select(events).where(events.c.run_id == run_id, events.c.id > after).order_by(events.c.id)
        return [Event(row.kind, row.data, row.at, row.id) for row in self._db.rows(query)]

    def tokens(self, start: str, end: str) -> int:
        """Spent by runs that someone asked for. A shift counts its own run, together with its grading."""
        within = (
            events.c.kind == "model",
            events.c.at >= start,
            events.c.at < end,
            ~events.c.run_id.startswith(SHIFT_RUN),
        )
        return sum(
            row.data["prompt_tokens"] + row.data["completion_tokens"]
            for row in self._db.rows(select(events.c.data).where(*within))
        )

    def save_branch(self, run_id: str, key: str, found: Found, event: Event) -> tuple[Found, Event]:
        """A branch's findings, their snapshots and the news that it finished are stored together or not at all."""
        with self._db.write() as db:
            found = replace(found, evidence=[_keep_snapshot(db, item) for item in found.evidence], snippets=[])
            db.execute(insert(branches).values(run_id=run_id, key=key, found=_FOUND.dump_python(found, mode="json")))
            return found, _add_event(db, run_id, event)

    def branch(self, run_id: str, key: str) -> Found | None:
        rows = self._db.rows(select(branches.c.found).where(branches.c.run_id == run_id, branches.c.key == key))
        return _FOUND.validate_python(rows[0].found) if rows else None

    def snapshot(self, sha256: str) -> str | None:
        rows = self._db.rows(select(snapshots.c.text).where(snapshots.c.sha256 == sha256))
        return rows[0][0] if rows else None

    def was_published(self, key: str) -> bool:
        return bool(self._db.rows(select(publications).where(publications.c.key == key)))

    def note_published(self, key: str, at: str) -> None:
        self._db.change(insert(publications).values(key=key, at=at))


def _add_event(db: Connection, run_id: str, event: Event) -> Event:
    statement = insert(events).values(run_id=run_id, at=event.at, kind=event.kind, data=event.data)
    return replace(event, id=db.execute(statement.returning(events.c.id)).scalar_one())


def _keep_snapshot(db: Connection, item: Evidence) -> Evidence:
    if item.snapshot and not db.scalar(select(snapshots.c.sha256).where(snapshots.c.sha256 == item.sha256)):
        db.execute(insert(snapshots).values(sha256=item.sha256, text=item.snapshot))
    return replace(item, snapshot="")
