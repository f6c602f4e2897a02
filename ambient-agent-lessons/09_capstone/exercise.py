"""Find when the source went unseen for too long. Check it with `python run.py check ambient/09`."""

from datetime import datetime, timedelta

from research_assistant.domain.watch import Shift


def blind_spots(shifts: list[Shift], now: datetime, longest: timedelta) -> list[tuple[datetime, datetime]]:
    """Return each (start, end) in which the source went unseen for more than `longest`, the oldest first.

    `shifts` are one watch's records, in any order, and none is later than `now`. `shift.at` is UTC text for
    `datetime.fromisoformat`. A shift saw the source if its `outcome` is "researched" or "no_change", and did
    not if it is "source_failed" or "paused".
    A stretch starts at the earliest shift, whatever its outcome, or at one that saw. It ends at the next that
    saw, or else at `now`. Stretches that touch are not joined. With no shifts, return an empty list.
    """
    raise NotImplementedError("write blind_spots(): list the moments that bound a stretch, then take them in pairs")
