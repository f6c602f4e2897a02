"""Findings kept across runs, each with the evidence and the date that it first had."""

import math
from dataclasses import asdict, dataclass, replace

from sqlalchemy import case, delete, insert, literal, or_, select, true

from evidencekit.core.database import Database
from evidencekit.core.evidence import Evidence, digest
from evidencekit.language.terms import words
from research_assistant.store.tables import memory

_MOST_WORDS = 60  # of a question


@dataclass(frozen=True)
class Fact:
    """A quote that once answered a question."""

    id: str
    run_id: str
    question: str
    evidence: Evidence


class MemoryRepository:
    """Remembered findings."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def keep(self, run_id: str, question: str, item: Evidence) -> None:
        """Remember a finding. Seeing the same words in the same place again replaces the older sighting."""
        fact_id = digest(f"{item.url}\n{item.quote}")[:10]
        terms = " ".join(sorted(words(f"{question}\n{item.grounds}")))
        row = {
            "id": fact_id,
            "run_id": run_id,
            "question": question,
            "terms": f" {terms} ",
            "found_at": item.accessed_at,
            "evidence": asdict(replace(item, id=0)),
        }
        with self._db.write() as db:
            db.execute(delete(memory).where(memory.c.id == fact_id))
            db.execute(insert(memory).values(row))

    def recall(self, question: str, since: str, limit: int = 10) -> list[Fact]:
        """Return facts that share two thirds of the question's words, and at least two; the closest first."""
        wanted = sorted(words(question))[:_MOST_WORDS]
        matches = [case((memory.c.terms.contains(f" {word} ", autoescape=True), 1), else_=0) for word in wanted]
        shared = sum(matches, literal(0))
        needed = max(2, math.ceil(2 * len(wanted) / 3))
        query = select(memory).where(memory.c.found_at >= since, shared >= needed)
        return self._facts(query.order_by(shared.desc(), memory.c.found_at.desc(), memory.c.id).limit(limit))

    def all(self) -> list[Fact]:
        """Return every fact, the oldest first."""
        return self._facts(select(memory).order_by(memory.c.found_at, memory.c.id))

    def forget(self, names: list[str] | None) -> int:
        """Forget by the id of a fact or of a run, and return how many went. None forgets everything."""
        chosen = true() if names is None else or_(memory.c.id.in_(names), memory.c.run_id.in_(names))
        return self._db.change(delete(memory).where(chosen))

    def _facts(self, query: object) -> list[Fact]:
        return [Fact(row.id, row.run_id, row.question, Evidence(**row.evidence)) for row in self._db.rows(query)]
