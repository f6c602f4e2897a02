"""What cannot be rebuilt from the documents: which folders they are in, keys, answers and feedback."""

import secrets
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Boolean, column, delete, insert, select, table, update

from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.database import BaseUnitOfWork
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import NotFoundError, UsageError
from kb_qa.records import Answer

roots = table("roots", column("path"))
keys = table("keys", *map(column, ("digest", "name", "per_minute", "created_at")), column("revoked", Boolean))
answers = table("answers", *map(column, ("id", "cache_key", "caller", "at")), column("answer", JSON))
feedback = table("feedback", column("answer_id"), column("helpful", Boolean), column("comment"))


class Repository(BaseUnitOfWork):
    """The knowledge base's records. They are few, so one repository is also their unit of work."""

    def roots(self) -> list[Path]:
        """Return the files and folders that have been ingested."""
        return [Path(row.path) for row in self.database.rows(select(roots).order_by(roots.c.path))]

    def set_root(self, path: Path, kept: bool = True) -> None:
        """Record that a path has been ingested, or that it no longer is."""
        with self.database.write() as db:
            db.execute(delete(roots).where(roots.c.path == str(path)))
            if kept:
                db.execute(insert(roots).values(path=str(path)))

    def add_key(self, name: str, per_minute: int | None) -> str:
        """Make a key, and return it. It is 256 random bits, so a plain hash is enough: there is nothing to guess."""
        key = f"kb_{secrets.token_urlsafe(32)}"
        row = {"digest": digest(key), "name": name, "per_minute": per_minute, "created_at": stamp(system_clock())}
        with self.database.write() as db:
            if db.scalar(select(keys.c.name).where(keys.c.name == name, ~keys.c.revoked)):
                raise UsageError(f"there is already a key named {name}")
            db.execute(insert(keys).values(revoked=False, **row))
        return key

    def revoke_key(self, name: str) -> None:
        """Make a key useless."""
        revoked = self.database.change(update(keys).where(keys.c.name == name, ~keys.c.revoked).values(revoked=True))
        if not revoked:
            raise NotFoundError(f"there is no key named {name}")

    def all_keys(self) -> list[dict[str, Any]]:
        """Describe every key, and the revoked ones too: revoking the last key must not open the server."""
        query = select(keys.c.name, keys.c.per_minute, keys.c.created_at, keys.c.revoked)
        return [row._asdict() for row in self.database.rows(query)]

    def key(self, secret: str) -> tuple[str, int | None] | None:
        """Return the name and the rate limit of a valid key."""
        row = self.database.first(select(keys).where(keys.c.digest == digest(secret), ~keys.c.revoked))
        return (row.name, row.per_minute) if row else None

    def save(self, answer: Answer, caller: str, cache_key: str | None) -> None:
        """Store an answer. With a `cache_key` it may be given again."""
        row = {"id": answer.id, "cache_key": cache_key, "caller": caller, "at": stamp(system_clock())}
        self.database.change(insert(answers).values(answer=answer.model_dump(mode="json"), **row))

    def cached(self, cache_key: str) -> Answer | None:
        """Return an answer that was stored under this key."""
        row = self.database.first(select(answers.c.answer).where(answers.c.cache_key == cache_key))
        return Answer.model_validate(row.answer) if row else None

    def answer(self, name: str) -> Answer:
        """Return the answer of this id."""
        row = self.database.first(select(answers.c.answer).where(answers.c.id == name))
        if row is None:
            raise NotFoundError(f"there is no answer {name!r}")
        return Answer.model_validate(row.answer)

    def rate(self, name: str, helpful: bool, comment: str) -> None:
        """Record what someone thought of an answer, in place of any earlier word on it."""
        self.answer(name)  # it raises if there is none
        with self.database.write() as db:
            db.execute(delete(feedback).where(feedback.c.answer_id == name))
            db.execute(insert(feedback).values(answer_id=name, helpful=helpful, comment=comment))

    def feedback(self) -> list[dict[str, Any]]:
        """Return all that people have said of answers, in the order of the answers."""
        query = select(feedback, answers.c.answer, answers.c.at).join(answers, answers.c.id == feedback.c.answer_id)
        return [
            {
                "id": row.answer_id,
                "at": row.at,
                "question": row.answer["question"],
                "helpful": row.helpful,
                "comment": row.comment,
            }
            for row in self.database.rows(query.order_by(answers.c.at))
        ]
