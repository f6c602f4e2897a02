"""A feed is a window, not a page. Check it with `python run.py check ambient/02`."""


def feed_changes(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    """Return (added, withdrawn) for two readings of a feed: lists of ids, newest first. Keep that order.

    A feed shows only its latest entries, so old ones roll off its end, and that is no news.
    An entry is added if only `after` has it. One that only `before` has was withdrawn if an entry
    older than it (later in `before`) is still in `after`; otherwise it counts as rolled off.
    Ids are unique and say nothing about age. Do not change the lists that you are given.
    """
    raise NotImplementedError("write feed_changes(): first find the oldest entry of `before` that is still there")
