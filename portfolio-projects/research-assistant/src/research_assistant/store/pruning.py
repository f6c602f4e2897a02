"""Drop what nothing refers to any more. A snapshot that a report cites is kept, so that `verify` goes on working."""

from sqlalchemy import delete, select

from evidencekit.core.database import Database
from research_assistant.store.tables import branches, citations, snapshots


def prune_snapshots(database: Database) -> int:
    with database.write() as db:
        in_use = {item["sha256"] for (found,) in db.execute(select(branches.c.found)) for item in found["evidence"]}
        uncited = snapshots.c.sha256.not_in(select(citations.c.sha256))
        return db.execute(delete(snapshots).where(uncited, snapshots.c.sha256.not_in(in_use))).rowcount
