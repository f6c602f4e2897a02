"""Let the user sleep. Check it with `python run.py check ambient/04`."""

from datetime import datetime, time, tzinfo

from ambient_lessons.l04.proactivity import Channel


def hush(channel: Channel | None, now: datetime, start: time, end: time, zone: tzinfo) -> Channel | None:
    """In quiet hours a notification goes to the digest. Any other channel, and None, stays as it is.

    Quiet hours run from `start` (included) to `end` (not included) on the clocks of `zone`, and may
    cross midnight. Where `start` equals `end`, there are none. `now` is aware, and may be in any zone.
    Minutes count: quiet hours may run from 22:30 to 06:45.
    """
    raise NotImplementedError("write hush(): first find what the user's own clock shows")
