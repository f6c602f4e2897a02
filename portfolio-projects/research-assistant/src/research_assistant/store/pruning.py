"""Drop what nothing refers to any more. A snapshot that a report cites is kept, so that `verify` goes on working."""

from collections.abc import Collection

from sqlalchemy import delete, exists, select

from evidencekit.core.database import Database
from research_assistant.store.tables import branches, citations, snapshots


def prune_snapshots(database: Database, among: Collection[str] | None = None) -> int:
    """Delete the snapshots that no report cites and no unfinished run has found, and return how many went."""
    with database.write() as db:
        in_use = snapshots_found(database)
        is_cited = exists(select(citations.c.sha256).where(citations.c.sha256 == snapshots.c.sha256))
        unused = delete(snapshots).where(~is_cited, snapshots.c.sha256.not_in(in_use))
        if among is not None:
            unused = unused.where(snapshots.c.sha256.in_(among))
        return db.execute(unused).rowcount


def snapshots_found(database: Database, run_id: str | None = None) -> set[str]:
    """Return the digests of all that one unfinished run has found, or that any has."""
    query = select(branches.c.found)
    if run_id is not None:
        query = query.where(branches.c.run_id == run_id)
    return {item["sha256"] for (found,) in database.rows(query) for item in found["evidence"]}
