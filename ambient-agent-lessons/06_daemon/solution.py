"""Deliver an outbox at least once. One answer to exercise.py."""

from collections.abc import Callable, Mapping


def flush(outbox: list[tuple[str, str]], senders: Mapping[str, Callable[[str], None]]) -> None:
    """Send each (destination, text) of `outbox`, in order, by calling `senders[destination](text)`.

    Change `outbox` in place. It stands for a table on disk, and you may be killed at any moment, so remove
    an entry right after its sender returns: not before, and not at the end. Equal entries are each sent.
    A sender that cannot deliver raises OSError, or a subclass such as TimeoutError. That entry then stays,
    and that destination is not tried again in this call; the other destinations go on.
    Any other exception is a bug, not a failed delivery: let it propagate at once.
    """
    down = set()
    for destination, text in list(outbox):
        if destination in down:
            continue
        try:
            senders[destination](text)
        except OSError:
            down.add(destination)
        else:
            outbox.remove((destination, text))
