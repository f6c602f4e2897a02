"""Who did what, and when. It names accounts and things, and never holds a question or a document's text."""

from typing import Any

from sqlalchemy import insert, or_, select

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.database import Database
from evidencekit.core.text import clip, one_line
from evidencekit.team.tables import audit_log

_LONGEST_SUBJECT = 1000


class AuditLog:
    """Entries are only ever added."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._db = database
        self._clock = clock

    def note(self, actor: str, action: str, subject: str = "") -> None:
        """Add an entry, inside any transaction that is open."""
        entry = {"actor": actor, "action": action, "subject": clip(one_line(subject), _LONGEST_SUBJECT)}
        self._db.change(insert(audit_log).values(at=stamp(self._clock()), **entry))

    def entries(self, limit: int, before: int | None = None, containing: str = "") -> list[dict[str, Any]]:
        """Return entries, the newest first, from the one before the id `before`."""
        query = select(audit_log).order_by(audit_log.c.id.desc()).limit(limit)
        if before is not None:
            query = query.where(audit_log.c.id < before)
        if containing:
            fields = (audit_log.c.actor, audit_log.c.action, audit_log.c.subject)
            query = query.where(or_(*(field.icontains(containing, autoescape=True) for field in fields)))
        return [row._asdict() for row in self._db.rows(query)]
