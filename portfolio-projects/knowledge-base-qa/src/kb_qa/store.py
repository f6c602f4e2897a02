"""What cannot be rebuilt from the documents: which folders they are in, keys, answers and feedback."""

import secrets
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Boolean, column, delete, insert, select, table, update

from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.sqlite import SqliteDatabase
from kb_qa.records import Answer

roots = table("roots", column("path"))
keys = table("keys", *map(column, ("digest", "name", "per_minute", "created_at")), column("revoked", Boolean))
answers = table("answers", *map(column, ("id", "cache_key", "caller", "at")), column("answer", JSON))
feedback = table("feedback", column("answer_id"), column("helpful", Boolean), column("comment"))


class Store:
    def __init__(self, home: Path) -> None:
        self.database = SqliteDatabase(home / "kb.sqlite", Path(__file__).parent / "versions")

    def roots(self) -> list[Path]:
        return [Path(row.path) for row in self.database.rows(select(roots).order_by(roots.c.path))]

    def set_root(self, path: Path, kept: bool = True) -> None:
        with self.database.write() as db:
            db.execute(delete(roots).where(roots.c.path == str(path)))
            if kept:
                db.execute(insert(roots).values(path=str(path)))

    def add_key(self, name: str, per_minute: int | None) -> str:
        """A key is 256 random bits, so a plain hash is enough: there is nothing to guess."""
        key = f"kb_{secrets.token_urlsafe(32)}"
        with self.database.write() as db:
            if db.scalar(select(keys.c.name).where(keys.c.name == name, ~keys.c.revoked)):
                raise UsageError(f"there is already a key named {name}")
            db.execute(
                insert(keys).values(
                    digest=digest(key),
                    name=name,
                    per_minute=per_minute,
                    created_at=stamp(system_clock()),
                    revoked=False,
                )
            )
        return key

    def revoke_key(self, name: str) -> None:
        if not self.database.change(update(keys).where(keys.c.name == name, ~keys.c.revoked).values(revoked=True)):
            raise NotFoundError(f"there is no key named {name}")

    def all_keys(self) -> list[dict[str, Any]]:
        """Revoked ones too: revoking the last key must not open the server."""
        return [
            row._asdict()
            for row in self.database.rows(select(keys.c.name, keys.c.per_minute, keys.c.created_at, keys.c.revoked))
        ]

    def key(self, secret: str) -> tuple[str, int | None] | None:
        found = self.database.rows(select(keys).where(keys.c.digest == digest(secret), ~keys.c.revoked))
        return (found[0].name, found[0].per_minute) if found else None

    def save(self, answer: Answer, caller: str, cache_key: str | None) -> None:
        values = {"id": answer.id, "cache_key": cache_key, "caller": caller, "at": stamp(system_clock())}
        self.database.change(insert(answers).values(answer=answer.model_dump(mode="json"), **values))

    def cached(self, cache_key: str) -> Answer | None:
        found = self.database.rows(select(answers.c.answer).where(answers.c.cache_key == cache_key).limit(1))
        return Answer.model_validate(found[0].answer) if found else None

    def answer(self, name: str) -> Answer:
        found = self.database.rows(select(answers.c.answer).where(answers.c.id == name))
        if not found:
            raise NotFoundError(f"there is no answer {name!r}")
        return Answer.model_validate(found[0].answer)

    def rate(self, name: str, helpful: bool, comment: str) -> None:
        self.answer(name)
        with self.database.write() as db:
            db.execute(delete(feedback).where(feedback.c.answer_id == name))
            db.execute(insert(feedback).values(answer_id=name, helpful=helpful, comment=comment))

    def feedback(self) -> list[dict[str, Any]]:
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
