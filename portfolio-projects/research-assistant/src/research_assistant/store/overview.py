"""All that is asked across owners: ids and counts for the schedulers and the metrics, and never anyone's content."""

from sqlalchemy import func, select

from evidencekit.core.database import Database
from evidencekit.core.ownership import across_owners
from evidencekit.team import tables as team
from research_assistant.domain.run import RESUMABLE, UNFINISHED
from research_assistant.store import tables

_runs = across_owners(tables.runs)
_watches = across_owners(tables.watches)
_outbox = across_owners(tables.outbox)
_spending = across_owners(team.spending)


class Overview:
    """Reads everyone's rows."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def watchers(self) -> set[str]:
        """Return the owners who have a watch."""
        return {row.owner for row in self._db.rows(select(_watches.c.owner).distinct())}

    def due_watches(self, now: str) -> list[tuple[str, str]]:
        """Return the owner and the id of each watch that is due, the longest overdue first."""
        query = select(_watches.c.owner, _watches.c.id).where(_watches.c.due_at <= now, ~_watches.c.paused)
        return [(row.owner, row.id) for row in self._db.rows(query.order_by(_watches.c.due_at))]

    def with_deliveries(self, now: str) -> set[str]:
        """Return the owners who have a delivery that is due."""
        return {row.owner for row in self._db.rows(select(_outbox.c.owner).where(_outbox.c.due_at <= now).distinct())}

    def head_of_queue(self) -> int:
        """Return the ticket that is to be served next or, if nothing waits, the last that was."""
        waiting = select(func.min(_runs.c.ticket)).where(_runs.c.status == "queued").scalar_subquery()
        last = select(func.max(_runs.c.ticket)).scalar_subquery()
        return int(self._db.first(select(func.coalesce(waiting, last, 0)))[0])

    def unticketed(self) -> set[str]:
        """Return the owners who have an unfinished run that is not in the workers' queue."""
        query = select(_runs.c.owner).where(_runs.c.status.in_(UNFINISHED), _runs.c.ticket.is_(None)).distinct()
        return {row.owner for row in self._db.rows(query)}

    def resumable_runs(self) -> list[str]:
        """Return the runs that may have checkpoints."""
        query = select(_runs.c.id).where(_runs.c.status.in_([*RESUMABLE, "awaiting_approval"]))
        return [row.id for row in self._db.rows(query)]

    def unfinished_runs(self) -> dict[str, int]:
        """Count the runs that are queued, and those that have started."""
        query = select(_runs.c.status, func.count()).where(_runs.c.status.in_(UNFINISHED)).group_by(_runs.c.status)
        return dict.fromkeys(UNFINISHED, 0) | {row[0]: row[1] for row in self._db.rows(query)}

    def ended_runs(self, since: str) -> dict[str, int]:
        """Count, by status, the runs that were asked for since then and have ended."""
        query = select(_runs.c.status, func.count()).where(_runs.c.created_at >= since)
        query = query.where(_runs.c.status.not_in(UNFINISHED)).group_by(_runs.c.status)
        return {row[0]: row[1] for row in self._db.rows(query)}

    def tokens(self, day: str) -> int:
        """Add up what all accounts spent on a day."""
        return int(self._db.first(select(func.sum(_spending.c.tokens)).where(_spending.c.day == day))[0] or 0)
