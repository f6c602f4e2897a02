"""A quote, and everything needed to check it later."""

import hashlib
from dataclasses import dataclass, field


def digest(text: str) -> str:
    """Return the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


@dataclass(frozen=True)
class Evidence:
    """A quote, and where and when it was read. `quote` is a substring of the snapshot whose SHA-256 is `sha256`."""

    url: str
    title: str
    quote: str
    accessed_at: str
    sha256: str
    via: str  # file, http, browser, snippet, kb, api or mcp
    id: int = 0
    section: list[str] = field(default_factory=list)
    reading: str = ""  # the quote without source markup; a table row with its column names
    code: bool = False
    page: int | None = None
    box: list[float] | None = None  # on that page, as fractions: left, top, right, bottom
    location: str = ""  # where a page number does not apply, such as a sheet and row
    score: float = 0.0
    steps: list[str] = field(default_factory=list)
    screenshot: str | None = None
    flags: list[str] = field(default_factory=list)  # remembered, model_read, injection, definition, row
    snapshot: str = field(default="", repr=False)  # emptied once the snapshot is stored
    answer: str = ""  # the part of `text` that was judged to answer the question, in the best quotes
    occurrence: int = 0  # how often the same words stand earlier in the snapshot
    anchor: str = ""  # the fragment of `url` that leads to its section or its lines
    details: dict[str, str] = field(default_factory=dict)  # published; of a paper also authors, venue, doi, arxiv
    lines: list[int] | None = None  # the first and the last of its passage, in a text file

    @property
    def link(self) -> str:
        """The address of its section or its page."""
        fragment = f"page={self.page}" if self.page else self.anchor
        return f"{self.url}#{fragment}" if fragment and "#" not in self.url else self.url

    @property
    def published(self) -> str:
        """The day that its source gives as its own, or ""."""
        return self.details.get("published", "")

    @property
    def text(self) -> str:
        """The quote as a reader should see it."""
        return self.reading or self.quote

    @property
    def grounds(self) -> str:
        """Everything that a sentence citing this evidence may draw on."""
        return "\n".join([self.title, *self.section, self.quote, self.reading, *self.details.values()])
