"""Handing runs to the workers, through Procrastinate's tables in the same PostgreSQL.

A run's row says whether it is wanted: it is while it has a ticket. A job only wakes a worker up, so a second job
for the same run, or one for a run that has been cancelled, does no harm.
"""

from dataclasses import asdict
from typing import Any

from procrastinate import App, SyncPsycopgConnector
from sqlalchemy import func, select, text, update

from evidencekit.core.database import Database
from evidencekit.core.outcomes import TooManyError
from research_assistant.domain.run import Event
from research_assistant.store.overview import Overview
from research_assistant.store.tables import runs

RUNS = "runs"  # each is the name of a queue, and of its one task
SHIFTS = "shifts"
MOST_WAITING = 1000  # runs of one owner
_WORKERS = text("SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - :seconds * interval '1s'")


class RunQueue:
    """One owner's runs in the queue that all share."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run_id: str) -> None:
        """Queue a run, in the transaction that is open.

        Tickets are served lowest first. An owner's follow one another, but their first joins at the head,
        so a single run waits for one of anybody's hundred, and not for all of them.
        """
        with self._db.write() as db:
            waiting, last = db.execute(select(func.count(), func.max(runs.c.ticket)).where(runs.c.ticket >= 0)).one()
            if waiting >= MOST_WAITING:
                raise TooManyError(f"{MOST_WAITING:,} of your runs are waiting already; try again later", 30)
            ticket = max(Overview(self._db).head_of_queue(), last + 1 if waiting else 0)
            db.execute(_this(run_id).values(ticket=ticket, status="queued", cause=None))
            connection = db.connection.driver_connection
            jobs = App(connector=SyncPsycopgConnector())
            job = jobs.configure_task(RUNS, queue=RUNS, priority=-ticket, connection=connection)
            job.defer(owner=self._db.owner, run_id=run_id)

    def has(self, run_id: str) -> bool:
        """Say whether a run is still wanted."""
        return self._db.first(select(runs.c.id).where(runs.c.id == run_id, runs.c.ticket >= 0)) is not None

    def remove(self, run_id: str) -> bool:
        """Take a run's ticket away, which stops any worker that has it. Say whether it had one."""
        stopped = _this(run_id).where(runs.c.ticket >= 0).values(ticket=None, progress=None, status="interrupted")
        return self._db.change(stopped) > 0

    def progress(self, run_id: str) -> Event | None:
        """Return the latest passing event of a run."""
        row = self._db.first(select(runs.c.progress).where(runs.c.id == run_id))
        return Event(**row.progress) if row and row.progress else None

    def set_progress(self, run_id: str, event: Event) -> None:
        """Replace it."""
        self._db.change(_this(run_id).where(runs.c.ticket >= 0).values(progress=asdict(event)))

    def workers(self, seconds: float) -> int:
        """Count the workers that have been heard from lately. Each listens to two queues."""
        listeners = self._db.rows(_WORKERS.bindparams(seconds=seconds))[0][0]
        return int(listeners + 1) // 2


def _this(run_id: str) -> Any:
    return update(runs).where(runs.c.id == run_id)
