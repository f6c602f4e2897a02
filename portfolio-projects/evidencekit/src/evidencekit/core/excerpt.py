"""A quote with the text around it, for showing in its snapshot."""

from pydantic import BaseModel

_AROUND = 4000  # characters on each side


class Excerpt(BaseModel):
    """A quote, and what stands before and after it."""

    before: str
    quote: str
    after: str


def excerpt(snapshot: str, quote: str, occurrence: int = 0) -> Excerpt:
    """Find a quote in its snapshot, after passing over so many earlier occurrences."""
    *earlier, after = snapshot.split(quote, occurrence + 1) if quote else [snapshot]
    if not earlier:
        return Excerpt(before="", quote=quote, after="")
    return Excerpt(before=quote.join(earlier)[-_AROUND:], quote=quote, after=after[:_AROUND])
