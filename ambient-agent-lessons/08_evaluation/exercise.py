"""Measure recall with a deadline. Check it with `python run.py check ambient/08`."""

from datetime import datetime, timedelta

from ambient_lessons.l05.inbox import Message


def timely_recall(majors: dict[str, datetime], messages: list[Message], within: timedelta) -> float | None:
    """Return the share of major changes, from 0 to 1 and not rounded, that were notified in time.

    `majors` maps a phrase that identifies each change to the time when it was published. A change counts, once,
    if some message has the `channel` "notify", has that phrase in its `body`, and was posted (`at`) between the
    publication and `within` after it, both ends included. One message may cover several changes.
    With no major changes there is nothing to measure: return None.
    """
    raise NotImplementedError("write timely_recall(): for each major change, look for one notification that fits")
