"""A quote with the text around it, for showing in its snapshot."""

from pydantic import BaseModel

_AROUND = 4000  # characters on each side


class Excerpt(BaseModel):
    """A quote, and what stands before and after it."""

    before: str
    quote: str
    after: str


def excerpt(snapshot: str, quote: str) -> Excerpt:
    """Find a quote in its snapshot."""
    before, found, after = snapshot.partition(quote)
    return Excerpt(before=before[-_AROUND:] if found else "", quote=quote, after=after[:_AROUND])
