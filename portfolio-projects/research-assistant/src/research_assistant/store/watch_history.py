"""What a watch has seen and been told: its source's versions, the values in them, and the user's corrections."""

import zlib
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from evidencekit.core.database import Database
from evidencekit.core.outcomes import NotFoundError
from research_assistant.domain.watch import Capture, Change, Correction, Reading, ShiftRecord, Watch
from research_assistant.store.tables import LARGEST_ID, baselines, captures, corrections, readings

ALWAYS_KEPT = 20  # earlier versions of each source, however old
MOST_KEPT = 500  # however young
_MOST_READINGS = 5000  # that are read back
_COPIED = ("owner", "watch_id", "number", "about", "body")


class WatchHistory:
    """Reads what `WatchRepository.save` has left, and keeps the corrections."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def versions(self, watch: Watch) -> dict[int, str]:
        """Return when each version that is still kept was seen, by its number, the oldest first."""
        seen: dict[int, str] = {}
        for table in (captures, baselines):
            query = select(table.c.number, table.c.about).where(table.c.watch_id == watch.id).order_by(table.c.number)
            seen |= {row.number: row.about["at"] for row in self._db.rows(query)}
        return seen

    def capture(self, watch: Watch, number: int) -> Capture:
        """Return one version."""
        for table in (captures, baselines):
            query = select(table).where(table.c.watch_id == watch.id, table.c.number == number)
            if 0 < number <= LARGEST_ID and (row := self._db.first(query)):
                return capture_in(row)
        raise NotFoundError(f"{watch.spec.name} has no version {number}; `watch versions` lists them")

    def readings(self, watch: Watch) -> list[Reading]:
        """Return each value as it was first seen and whenever it changed, the oldest first."""
        query = select(readings).where(readings.c.watch_id == watch.id).order_by(readings.c.id.desc())
        rows = self._db.rows(query.limit(_MOST_READINGS))
        return [Reading(row.label, row.measure, row.shown, row.amount, row.at) for row in reversed(rows)]

    def corrections(self, watch: Watch) -> list[Correction]:
        """Return a watch's corrections, the oldest first."""
        query = select(corrections).where(corrections.c.watch_id == watch.id).order_by(corrections.c.id)
        return [_correction(row) for row in self._db.rows(query)]

    def opinions(self) -> dict[int, str]:
        """Return the opinion that each inbox item has been given, by its number."""
        rows = self._db.rows(select(corrections.c.item, corrections.c.opinion).where(corrections.c.item > 0))
        return {row.item: row.opinion for row in rows}

    def correct(self, watch: Watch, correction: Correction) -> None:
        """Store a correction, in place of any earlier one of the same shift."""
        row = {**asdict(correction), "watch_id": watch.id}
        del row["id"]
        with self._db.write() as db:
            self.undo(watch, correction.shift)
            db.execute(insert(corrections).values(row))

    def undo(self, watch: Watch, shift: int) -> bool:
        """Delete the correction of a shift, and say whether there was one."""
        its_own = delete(corrections).where(corrections.c.watch_id == watch.id, corrections.c.shift == shift)
        return self._db.change(its_own) > 0


def _correction(row: Any) -> Correction:
    changes = [Change(**change) for change in row.changes]
    return Correction(row.opinion, changes, row.shift, row.item, row.at, row.id)


def capture_in(row: Any) -> Capture:
    """Unpack a stored version."""
    return Capture(zlib.decompress(row.body), **row.about)


def retire_baselines(db: Connection, watch_ids: list[str]) -> dict[str, int]:
    """Move these watches' baselines among their earlier versions, and return each one's highest number."""
    theirs = baselines.c.watch_id.in_(watch_ids)
    db.execute(insert(captures).from_select(_COPIED, select(*(baselines.c[name] for name in _COPIED)).where(theirs)))
    db.execute(delete(baselines).where(theirs))
    highest = select(captures.c.watch_id, func.max(captures.c.number)).where(captures.c.watch_id.in_(watch_ids))
    return {row[0]: row[1] for row in db.execute(highest.group_by(captures.c.watch_id))}


def add_readings(db: Connection, records: list[ShiftRecord]) -> None:
    """Store the values that these shifts found new or changed."""
    rows = []
    for record in records:
        for reading in record.readings:
            rows.append({**asdict(reading), "watch_id": record.before.id, "at": reading.at or record.shift.at})
    if rows:
        db.execute(insert(readings), rows)


def prune_versions(database: Database, before: str) -> None:
    """Delete the versions that were seen before then, and those past the limit, but for each source's latest."""
    others = captures.alias()
    highest = select(func.max(others.c.number)).where(others.c.watch_id == captures.c.watch_id).scalar_subquery()
    is_old = (captures.c.about["at"].as_string() < before) & (captures.c.number <= highest - ALWAYS_KEPT)
    database.change(delete(captures).where(is_old | (captures.c.number <= highest - MOST_KEPT)))
