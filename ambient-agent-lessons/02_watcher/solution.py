"""A feed is a window, not a page. One answer to exercise.py."""


def feed_changes(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    """Return (added, withdrawn) for two readings of a feed: lists of ids, newest first. Keep that order.

    A feed shows only its latest entries, so old ones roll off its end, and that is no news.
    An entry is added if only `after` has it. One that only `before` has was withdrawn if an entry
    older than it (later in `before`) is still in `after`; otherwise it counts as rolled off.
    Ids are unique and say nothing about age. Do not change the lists that you are given.
    """
    added = [entry for entry in after if entry not in before]
    places_kept = [place for place, entry in enumerate(before) if entry in after]
    oldest_kept = max(places_kept, default=0)
    withdrawn = [entry for entry in before[:oldest_kept] if entry not in after]
    return added, withdrawn
