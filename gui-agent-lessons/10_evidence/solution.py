"""Say what became of a quote, not only that it has gone. One answer to exercise.py."""

import difflib

LEAST_SIMILARITY = 0.6  # difflib's own default for a close match


def what_became_of(quote: str, before: str, now: str) -> str | None:
    """Return the line of the page `now` that the quote has turned into, or None if it has simply been removed.

    `before` and `now` are a page's text, and `quote` is one whole line of `before`.
    If `now` still has that line, return it. Otherwise consider only the new lines: those that are not a line of
    `before`. (Rows of a list look alike, and the row next to the quote is not what the quote became.)
    Return the one most similar to the quote, by `difflib.SequenceMatcher.ratio`, if that is at least 0.6.
    """
    lines = now.splitlines()
    if quote in lines:
        return quote
    old_lines = before.splitlines()
    new_lines = [line for line in lines if line not in old_lines]
    matches = difflib.get_close_matches(quote, new_lines, n=1, cutoff=LEAST_SIMILARITY)
    return matches[0] if matches else None
