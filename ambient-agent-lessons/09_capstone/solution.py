"""One answer to the exercise."""

from datetime import datetime, timedelta
from itertools import pairwise

from research_assistant.domain.watch import Shift


def blind_spots(shifts: list[Shift], now: datetime, longest: timedelta) -> list[tuple[datetime, datetime]]:
    if not shifts:
        return []
    first = min(datetime.fromisoformat(shift.at) for shift in shifts)
    seen = [datetime.fromisoformat(shift.at) for shift in shifts if shift.outcome in ("researched", "no_change")]
    return [(start, end) for start, end in pairwise(sorted({first, *seen, now})) if end - start > longest]
