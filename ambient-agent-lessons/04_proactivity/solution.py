"""Let the user sleep. One answer to exercise.py."""

from datetime import datetime, time, tzinfo

from ambient_lessons.l04.proactivity import Channel


def hush(channel: Channel | None, now: datetime, start: time, end: time, zone: tzinfo) -> Channel | None:
    """In quiet hours a notification goes to the digest. Any other channel, and None, stays as it is.

    Quiet hours run from `start` (included) to `end` (not included) on the clocks of `zone`, and may
    cross midnight. Where `start` equals `end`, there are none. `now` is aware, and may be in any zone.
    Minutes count: quiet hours may run from 22:30 to 06:45.
    """
    wall = now.astimezone(zone).time()
    if channel is Channel.NOTIFY and is_between(wall, start, end):
        return Channel.DIGEST
    return channel


def is_between(wall: time, start: time, end: time) -> bool:
    crosses_midnight = end < start
    if crosses_midnight:
        return wall >= start or wall < end
    return start <= wall < end
