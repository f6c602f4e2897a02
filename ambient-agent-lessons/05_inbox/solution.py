"""Expire requests that are out of date. One answer to exercise.py."""

from datetime import datetime, timedelta

from ambient_lessons.l05.inbox import Message


def stale(messages: list[Message], now: datetime, patience: timedelta) -> list[int]:
    """Return the ids of the requests that should no longer be approved, the lowest id first.

    `messages` are in order of id. A request is a message whose `state` is "waiting", on any channel.
    It is stale if it was posted (`at`) more than `patience` before `now`; exactly `patience` is still fresh.
    It is also stale if a message with a higher id has the `channel` "notify" and the same `watch`.
    """
    latest_news = {}
    for message in messages:
        if message.channel == "notify":
            latest_news[message.watch] = message.id

    found = []
    for message in messages:
        if message.state != "waiting":
            continue
        is_too_old = now - message.at > patience
        is_superseded = latest_news.get(message.watch, 0) > message.id
        if is_too_old or is_superseded:
            found.append(message.id)
    return found
