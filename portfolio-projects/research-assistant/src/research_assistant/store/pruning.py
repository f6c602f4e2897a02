"""Drop what nothing refers to any more. A snapshot that a report cites is kept, so that `verify` goes on working."""

from sqlalchemy import delete, select

from evidencekit.core.database import Database
from research_assistant.store.tables import branches, citations, snapshots


def prune_snapshots(database: Database) -> int:
    """Delete the snapshots that no report cites and no unfinished run has found, and return how many went."""
    with database.write() as db:
        unfinished = db.scalars(select(branches.c.found))
        in_use = {item["sha256"] for found in unfinished for item in found["evidence"]}
        uncited = snapshots.c.sha256.not_in(select(citations.c.sha256))
        return db.execute(delete(snapshots).where(uncited, snapshots.c.sha256.not_in(in_use))).rowcount
