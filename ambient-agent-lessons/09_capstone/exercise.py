"""Audit the week: for how long did nobody see the page? Check it with `python run.py check ambient/09`."""

from datetime import datetime, timedelta

from research_assistant.domain.watch import Shift


def blind_spots(shifts: list[Shift], now: datetime, longest: timedelta) -> list[tuple[datetime, datetime]]:
    """Each (start, end) in which the source went unseen for more than `longest`, the oldest first.

    `shifts` are one watch's records, in any order; `shift.at` is text for `datetime.fromisoformat`. A shift saw
    the source if its outcome is "researched" or "no_change". One that is "source_failed" or "paused" did not.
    A stretch starts at the first shift, whatever its outcome, or at one that saw. It ends at the next that saw,
    or else at `now`. With no shifts there are no stretches.
    """
    raise NotImplementedError("write blind_spots(): list the moments that bound a stretch, then take them in pairs")
