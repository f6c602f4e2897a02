"""Nine in the morning, wherever and whenever. One answer to exercise.py."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo


def next_daily(after: datetime, wall: time, zone: ZoneInfo) -> datetime:
    """The first moment strictly later than `after` when clocks in `zone` show `wall`, returned in UTC.

    `after` is aware, and may be in any zone. When clocks go back and show `wall` twice, only the first counts.
    When they jump over it, use the UTC offset from before the jump, so a skipped 02:30 runs at 03:30.
    `datetime.combine(day, wall, zone)` does both by default.
    """
    day = after.astimezone(zone).date()
    while True:
        moment = datetime.combine(day, wall, zone).astimezone(UTC)
        if moment > after:
            return moment
        day += timedelta(days=1)
