"""Find when the source went unseen for too long. One answer to exercise.py."""

from datetime import datetime, timedelta
from itertools import pairwise

from research_assistant.domain.watch import Shift


def blind_spots(shifts: list[Shift], now: datetime, longest: timedelta) -> list[tuple[datetime, datetime]]:
    """Return each (start, end) in which the source went unseen for more than `longest`, the oldest first.

    `shifts` are one watch's records, in any order, and none is later than `now`. `shift.at` is UTC text for
    `datetime.fromisoformat`. A shift saw the source if its `outcome` is "researched" or "no_change", and did
    not if it is "source_failed" or "paused".
    A stretch starts at the earliest shift, whatever its outcome, or at one that saw. It ends at the next that
    saw, or else at `now`. Stretches that touch are not joined. With no shifts, return an empty list.
    """
    if not shifts:
        return []
    first = min(datetime.fromisoformat(shift.at) for shift in shifts)
    bounds = {first, now}
    for shift in shifts:
        if shift.outcome in ("researched", "no_change"):
            bounds.add(datetime.fromisoformat(shift.at))
    stretches = pairwise(sorted(bounds))
    return [(start, end) for start, end in stretches if end - start > longest]
