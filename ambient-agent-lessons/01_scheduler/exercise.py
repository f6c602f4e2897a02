"""Nine in the morning, wherever and whenever. Check it with `python run.py check ambient/01`."""

from datetime import datetime, time
from zoneinfo import ZoneInfo


def next_daily(after: datetime, wall: time, zone: ZoneInfo) -> datetime:
    """The first moment strictly later than `after` when clocks in `zone` show `wall`, returned in UTC.

    `after` is aware, and may be in any zone. When clocks go back and show `wall` twice, only the first counts.
    When they jump over it, use the UTC offset from before the jump, so a skipped 02:30 runs at 03:30.
    `datetime.combine(day, wall, zone)` does both by default.
    """
    raise NotImplementedError("write next_daily(): start from the date that `after` has in `zone`")
