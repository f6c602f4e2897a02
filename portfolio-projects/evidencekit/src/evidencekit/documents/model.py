"""The one shape that every reader produces."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from evidencekit.core.evidence import digest

Kind = Literal["heading", "text", "links", "code", "row"]
Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the page
TERM_LEVEL = 7  # a defined term ranks below h6, and heads its definition like any other heading
FIGURES_NOT_READ = "figures not read"  # how a document's note begins when the vision model failed or ran out of turns
PICTURES_ON_PAGES = "pictures were not read on pages"  # how the note begins that a vision model makes needless
MODEL_READ = "figure, read by a model"  # the location of a block that a vision model wrote


class Link(NamedTuple):
    """Where a page points, and with which words."""

    url: str
    text: str


@dataclass(slots=True)
class Block:
    """One heading, paragraph, piece of code or table row."""

    kind: Kind
    text: str
    level: int = 0  # of a heading; on other blocks, a non-zero level closes headings at least that deep
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    page: int | None = None
    box: Box | None = None
    location: str = ""
    item: bool = False  # it starts an entry of a list
    anchor: str = ""  # the fragment of an address that leads to it
    numbered: bool = False  # the list whose entry it starts is numbered
    values: tuple[str, ...] = ()  # its cells as they count in a calculation, if that differs: unrounded, or ISO dates
    lines: tuple[int, int] | None = None  # its first and its last, in a text file

    @property
    def is_header_row(self) -> bool:
        """Whether this row only names the table's columns."""
        return self.kind == "row" and self.cells == self.columns

    @property
    def has_unnamed_symbols(self) -> bool:
        """Whether it has characters that mean something only in one font. A first one is taken for a bullet."""
        return not self.text.isascii() and any("\ue000" <= character <= "\uf8ff" for character in self.text[1:])

    @property
    def named_cells(self) -> list[tuple[str, str]]:
        """Each cell after its column's name, which is "" where the table gives none."""
        names = [*self.columns, *[""] * len(self.cells)]
        return list(zip(names, self.cells, strict=False))

    @property
    def row_reading(self) -> str:
        """A row as a reader is shown it: each filled cell after its column's name."""
        return "; ".join(f"{name}: {cell}" if name else cell for name, cell in self.named_cells if cell)


def first_heading(blocks: list[Block]) -> str:
    """Return the text of the first heading, or ""."""
    return next((block.text for block in blocks if block.kind == "heading"), "")


@dataclass
class Document:
    """What was read at one address."""

    url: str
    title: str
    blocks: list[Block]
    marked_up: bool = False  # blocks hold Markdown or reStructuredText as written, so quotes stay verbatim
    links: list[Link] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)  # what the HTML showed, such as "script" or "password"
    notes: list[str] = field(default_factory=list)  # parts that could not be read
    via: str = "file"
    accessed_at: str = ""
    details: dict[str, str] = field(default_factory=dict)  # published; of a paper also authors, venue, doi, arxiv

    @cached_property
    def layout(self) -> tuple[str, list[int]]:
        """The snapshot, and where each block starts in it."""
        parts: list[str] = []
        starts: list[int] = []
        size = 0
        for at, block in enumerate(self.blocks):
            if at > 0:
                in_table = block.kind == "row" and self.blocks[at - 1].kind == "row"
                parts.append("\n" if in_table else "\n\n")
                size += len(parts[-1])
            starts.append(size)
            parts.append(block.text)
            size += len(block.text)
        return "".join(parts), starts

    @property
    def text(self) -> str:
        """The snapshot: all of the text, which every quote is a part of."""
        return self.layout[0]

    @cached_property
    def sha256(self) -> str:
        """The snapshot's digest."""
        return digest(self.text)
