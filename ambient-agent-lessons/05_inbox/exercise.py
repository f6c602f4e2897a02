"""Expire requests that are out of date. Check it with `python run.py check ambient/05`."""

from datetime import datetime, timedelta

from ambient_lessons.l05.inbox import Message


def stale(messages: list[Message], now: datetime, patience: timedelta) -> list[int]:
    """Return the ids of the requests that should no longer be approved, the lowest id first.

    `messages` are in order of id. A request is a message whose `state` is "waiting", on any channel.
    It is stale if it was posted (`at`) more than `patience` before `now`; exactly `patience` is still fresh.
    It is also stale if a message with a higher id has the `channel` "notify" and the same `watch`.
    """
    raise NotImplementedError("write stale(): start with the waiting messages that are too old")
