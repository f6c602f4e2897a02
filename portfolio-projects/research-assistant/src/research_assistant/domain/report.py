"""A report as data. Every format is drawn from this, and all of its text is plain: none is markup.

`type` tells the classes apart when a report is stored as JSON.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from evidencekit.language.scripts import Language


@dataclass(frozen=True)
class Text:
    """Words."""

    text: str
    bold: bool = False
    type: Literal["text"] = "text"


@dataclass(frozen=True)
class Code:
    """A name or an expression, inside a line."""

    text: str
    type: Literal["code"] = "code"


@dataclass(frozen=True)
class Address:
    """A URL that is shown as itself."""

    url: str
    type: Literal["address"] = "address"


@dataclass(frozen=True)
class Marker:
    """A citation: the number of a reference."""

    number: int
    type: Literal["marker"] = "marker"


@dataclass(frozen=True)
class LineBreak:
    """A new line inside a paragraph."""

    type: Literal["break"] = "break"


@dataclass(frozen=True)
class Statement:
    """A checked claim, and the references that it cites."""

    claim: str  # as it was checked
    evidence: list[int]
    shown: Text | Code | None  # None where a code block follows with it
    mark: str = ""  # what the reader must be told, if it is not supported
    type: Literal["statement"] = "statement"
    styled: list[Text | Code] = field(default_factory=list)  # `shown` with its inline code, if it has any

    @property
    def spans(self) -> list["Text | Code | Marker"]:
        """Its words, its markers, and its mark."""
        spans: list[Text | Code | Marker] = [*self.styled]
        if self.shown and not spans:
            spans.append(self.shown)
        if spans and self.evidence:
            spans.append(Text(" "))
        spans += [Marker(number) for number in self.evidence]
        if self.mark:
            spans += [Text(" "), Text(self.mark, bold=True)]
        return spans


Span = Annotated[Text | Code | Address | Marker | LineBreak | Statement, Field(discriminator="type")]


@dataclass(frozen=True)
class Paragraph:
    """A run of spans."""

    spans: list[Span]
    type: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class CodeBlock:
    """Lines of code, as they are."""

    text: str
    language: str = "text"
    type: Literal["code_block"] = "code_block"


@dataclass(frozen=True)
class ListItem:
    """One entry of a list, perhaps with code below it."""

    spans: list[Span]
    code: CodeBlock | None = None
    after: list[Span] = field(default_factory=list)  # what follows the code


@dataclass(frozen=True)
class Bullets:
    """A list."""

    items: list[ListItem]
    type: Literal["bullets"] = "bullets"
    ordered: bool = False

    def marks(self) -> list[str]:
        """Return what stands before each entry."""
        return [f"{number}." if self.ordered else "-" for number in range(1, len(self.items) + 1)]


@dataclass(frozen=True)
class Table:
    """Named columns, and rows with a cell for each. A cell can hold claims."""

    columns: list[str]
    rows: list[list[Paragraph]]
    type: Literal["table"] = "table"


@dataclass(frozen=True)
class Reference:
    """What a marker leads to: a quote, and all that is needed to find it again."""

    number: int
    about: list[str]  # its title, page, and when and how it was read
    url: str
    sha256: str  # of the snapshot that holds the quote
    quote: str
    type: Literal["reference"] = "reference"

    @property
    def spans(self) -> list[Text | Code | Address]:
        """The line that stands between its number and its quote."""
        spans: list[Text | Code | Address] = []
        for part in self.about:
            spans += [Text(part), Text(" · ")]
        return [*spans, Address(self.url), Text(" · "), Code(f"sha256:{self.sha256}")]


SectionKind = Literal[
    "summary",
    "findings",
    "unknown",
    "conflicts",
    "remembered",
    "nearest",
    "limitations",
    "references",
    "appendix",
    "other",
]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. How deeply it is nested gives its level."""

    heading: str
    blocks: list["Part"]
    kind: SectionKind = "other"
    type: Literal["section"] = "section"


Part = Annotated[Paragraph | CodeBlock | Bullets | Table | Reference | Section, Field(discriminator="type")]


@dataclass(frozen=True)
class Report:
    """A whole document."""

    title: str
    language: Language
    blocks: list[Part]

    def references(self) -> list[Reference]:
        """Return every reference, in order."""
        return [block for block in _flattened(self.blocks) if isinstance(block, Reference)]

    def statements(self) -> list[Statement]:
        """Return every claim, in order, wherever it stands."""
        spans = [span for block in _flattened(self.blocks) for span in _spans_of(block)]
        return [span for span in spans if isinstance(span, Statement)]


def paragraph(text: str) -> Paragraph:
    """Make a paragraph of plain words."""
    return Paragraph([Text(text)])


def bullets(lines: Iterable[str]) -> Bullets:
    """Make a list of plain lines."""
    return Bullets([ListItem([Text(line)]) for line in lines])


def _flattened(blocks: list[Part]) -> Iterator[Part]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _flattened(block.blocks)
        else:
            yield block


def _spans_of(block: Part) -> list[Span]:
    match block:
        case Paragraph():
            return block.spans
        case Bullets():
            return [span for item in block.items for span in [*item.spans, *item.after]]
        case Table():
            return [span for row in block.rows for cell in row for span in cell.spans]
    return []


@cache
def _stored_form() -> TypeAdapter[list[Part] | None]:
    return TypeAdapter(list[Part] | None)


def parts_to_json(blocks: list[Part] | None) -> Any:
    """Return blocks in their stored form."""
    return None if blocks is None else _stored_form().dump_python(blocks, mode="json")


def parts_from_json(stored: Any) -> list[Part] | None:
    """Read blocks from their stored form."""
    return None if stored is None else _stored_form().validate_python(stored)
