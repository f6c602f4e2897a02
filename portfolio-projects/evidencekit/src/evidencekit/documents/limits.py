"""Limits on what a document holds. Its size in bytes bounds none of them usefully."""

from evidencekit.core.outcomes import Failure, UnreadableError, cause_of

MAX_LINES = 500_000
MAX_HTML_TAGS = 1_000_000
MAX_WORD_TAGS = 3_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 5_000_000


def at_most(limit: int, count: int, what: str) -> None:
    """Refuse the document if it has more than `limit` of `what`."""
    if count > limit:
        raise UnreadableError("too_large", f"it has more than {limit:,} {what}")


def corrupt(error: Exception) -> Failure:
    """Name an error that a parser raised."""
    return Failure("corrupt", cause_of(error))
