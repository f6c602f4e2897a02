"""A fixed grid of times. Slots are counted from an anchor, never from the last shift, so nothing drifts."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice, takewhile

from cronsim import CronSim, CronSimError

from evidencekit.core.outcomes import UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_LONGEST = timedelta(days=366)
_MOST_MISSED = 10_000


class Schedule:
    """An interval such as 30m or 1d, or a five-field cron expression, in one time zone."""

    def __init__(self, every: str, anchor: datetime, zone: tzinfo) -> None:
        self._every, self._anchor, self._zone = every.strip(), anchor, zone
        self._step: timedelta | None = None
        if re.fullmatch(r"(?:[0-9]{1,9}[smhdw])+", self._every.lower()):
            seconds = sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+)(\w)", self._every.lower()))
            if not 1 <= seconds <= _LONGEST.total_seconds():
                raise UsageError(f"the interval {every} must be between 1s and 366d")
            self._step = timedelta(seconds=seconds)
            return
        try:
            if len(self._every.split()) != 5:
                raise CronSimError("it does not have five fields")
            next(CronSim(self._every, anchor.astimezone(zone)))
        except (CronSimError, StopIteration, ValueError) as error:
            why = str(error) or "it never comes round"
            raise UsageError(
                f"{every!r} is neither an interval like 30m, 6h or 1d, nor a cron expression ({why})"
            ) from None

    def _slot(self, number: int, step: timedelta) -> datetime:
        # Whole days keep their time on the wall clock across daylight saving; other intervals keep their length.
        start = self._anchor.astimezone(UTC if step % timedelta(days=1) else self._zone)
        return (start + number * step).astimezone(UTC)

    def after(self, moment: datetime) -> Iterator[datetime]:
        if self._step is None:
            slots = (slot.astimezone(UTC) for slot in CronSim(self._every, moment.astimezone(self._zone)))
            yield from (slot for slot in slots if slot > moment)
            return
        number = max(0, (moment - self._anchor) // self._step - 1)
        while True:
            if (slot := self._slot(number, self._step)) > moment:
                yield slot
            number += 1

    def next(self, moment: datetime, every_nth: int = 1) -> datetime:
        """Backing off skips slots, but never so many that a week passes."""
        first, *later = islice(self.after(moment), every_nth)
        return max([first, *(slot for slot in later if slot - moment <= timedelta(days=7))])

    def missed(self, due: datetime, now: datetime) -> int:
        """How many further slots came and went after `due`. One shift catches up for all of them."""
        return sum(1 for _ in islice(takewhile(lambda slot: slot <= now, self.after(due)), _MOST_MISSED))
