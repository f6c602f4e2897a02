"""Choose the context when a report has outgrown the prompt. One answer to exercise.py."""

from ambient_lessons.l00.baseline import Item
from ambient_lessons.l02.watcher import Change


def context_for(change: Change, earlier: list[Item], limit: int) -> list[Item]:
    """The `limit` conclusions that this change is most likely to overturn, the likeliest first.

    Conclusions whose text is a substring of `change.old` come before all others. Within each of those two
    groups, rank by how many distinct words a conclusion shares with the old and new text together; words are
    `text.lower().split()`. Ties keep the order of `earlier`. Sections play no part.
    Return all the conclusions, ranked, if there are fewer than `limit`, even those that share no word.
    Do not change the list that you are given.
    """
    words = set(f"{change.old} {change.new}".lower().split())

    def likelihood(item: Item) -> tuple[bool, int]:
        is_quoted = item.text in change.old
        shared = words & set(item.text.lower().split())
        return is_quoted, len(shared)

    ranked = sorted(earlier, key=likelihood, reverse=True)  # ties keep their order, even in reverse
    return ranked[:limit]
