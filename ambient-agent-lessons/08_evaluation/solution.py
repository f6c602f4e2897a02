"""Measure recall with a deadline. One answer to exercise.py."""

from datetime import datetime, timedelta

from ambient_lessons.l05.inbox import Message


def timely_recall(majors: dict[str, datetime], messages: list[Message], within: timedelta) -> float | None:
    """Return the share of major changes, from 0 to 1 and not rounded, that were notified in time.

    `majors` maps a phrase that identifies each change to the time when it was published. A change counts, once,
    if some message has the `channel` "notify", has that phrase in its `body`, and was posted (`at`) between the
    publication and `within` after it, both ends included. One message may cover several changes.
    With no major changes there is nothing to measure: return None.
    """
    if not majors:
        return None
    notifications = [message for message in messages if message.channel == "notify"]
    caught = 0
    for phrase, published in majors.items():
        deadline = published + within
        times = [message.at for message in notifications if phrase in message.body]
        if any(published <= time <= deadline for time in times):
            caught += 1
    return caught / len(majors)
