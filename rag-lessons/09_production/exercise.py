"""Cache answers without leaking them or letting them go stale. Check it with `python run.py check rag/09`."""

from collections.abc import Hashable


def cache_key(question: str, readable: list[str], digests: dict[str, str]) -> Hashable:
    """Return a key that is equal for two requests exactly when one's answer may be given to the other.

    `digests` has the digest of every document in the index. `readable` names those that this user may read,
    in any order, and may name some that have been deleted.
    Two requests share an answer if the question is the same, and so are the names and digests of the
    existing documents that each user may read. Nothing else matters.
    `question` has been through lesson 05's rewriting, so it stands alone.
    """
    raise NotImplementedError("write cache_key(): a tuple or a frozenset can be a key")
