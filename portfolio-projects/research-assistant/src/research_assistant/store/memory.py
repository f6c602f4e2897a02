"""Findings kept across runs, each with the evidence and the date that it first had."""

from dataclasses import asdict, dataclass, replace

from sqlalchemy import case, delete, insert, literal, or_, select, true

from evidencekit.core.database import Database
from evidencekit.core.evidence import Evidence, digest
from evidencekit.language.terms import words
from research_assistant.store.tables import memory


@dataclass(frozen=True)
class Fact:
    id: str
    run_id: str
    question: str
    evidence: Evidence


class MemoryStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def keep(self, run_id: str, question: str, item: Evidence) -> None:
        """Seeing the same words in the same place again replaces the older sighting."""
        fact = digest(f"{item.url}\n{item.quote}")[:10]
        terms = " ".join(["", *sorted(words(f"{question}\n{item.grounds}")), ""])
        values = {"run_id": run_id, "question": question, "terms": terms, "found_at": item.accessed_at}
        with self._db.write() as db:
            db.execute(delete(memory).where(memory.c.id == fact))
            db.execute(insert(memory).values(id=fact, evidence=asdict(replace(item, id=0)), **values))

    def recall(self, question: str, since: str, limit: int = 10) -> list[Fact]:
        """Facts that share at least two thirds of the question's words, the closest and newest first."""
        wanted = sorted(words(question))[:60]
        matches = [case((memory.c.terms.contains(f" {word} ", autoescape=True), 1), else_=0) for word in wanted]
        shared = sum(matches, literal(0))
        query = select(memory).where(memory.c.found_at >= since, shared * 3 >= max(4, 2 * len(wanted)))
        return self._facts(query.order_by(shared.desc(), memory.c.found_at.desc(), memory.c.id).limit(limit))

    def all(self) -> list[Fact]:
        return self._facts(select(memory).order_by(memory.c.found_at, memory.c.id))

    def forget(self, names: list[str] | None) -> int:
        """By the id of a fact or of a run. None forgets everything."""
        chosen = true() if names is None else or_(memory.c.id.in_(names), memory.c.run_id.in_(names))
        return self._db.change(delete(memory).where(chosen))

    def _facts(self, query: object) -> list[Fact]:
        return [Fact(row.id, row.run_id, row.question, Evidence(**row.evidence)) for row in self._db.rows(query)]
