"""What DOCX and PDF share: a report as a flat run of styled paragraphs and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import unquote

from evidencekit.core.text import printable
from research_assistant.domain.report import (
    Address,
    Bullets,
    Code,
    CodeBlock,
    LineBreak,
    Marker,
    Paragraph,
    Part,
    Reference,
    Report,
    Section,
    Span,
    Statement,
    Table,
    Text,
)

Look = Literal["title", "heading", "subheading", "text", "item", "quote", "code"]


class Words(NamedTuple):
    """A stretch of text in one weight."""

    text: str
    bold: bool = False


@dataclass(frozen=True)
class Styled:
    """One paragraph on the page."""

    look: Look
    words: list[Words]


@dataclass(frozen=True)
class Grid:
    """One table on the page, its header first."""

    rows: list[list[list[Words]]]


def characters_in(flow: Sequence[Styled | Grid]) -> set[str]:
    """Return every character that is to be drawn."""
    characters: set[str] = set()
    for part in flow:
        for stretches in [cell for row in part.rows for cell in row] if isinstance(part, Grid) else [part.words]:
            characters.update(*(text for text, _ in stretches))
    return characters


def flow_of(report: Report) -> Iterator[Styled | Grid]:
    """Yield what stands on the pages, from top to bottom."""
    yield _plain("title", report.title)
    yield from _flow(report.blocks, "heading")


def _flow(blocks: list[Part], heading: Look) -> Iterator[Styled | Grid]:
    for block in blocks:
        match block:
            case Section():
                yield _plain(heading, block.heading)
                yield from _flow(block.blocks, "subheading")
            case Paragraph():
                yield Styled("text", _words(block.spans))
            case Bullets():
                yield from _items(block)
            case Table():
                header = [[Words(printable(name), bold=True)] for name in block.columns]
                body = [[_words(cell.spans) for cell in row] for row in block.rows]
                yield Grid([header, *body])
            case CodeBlock():
                yield _plain("code", block.text)
            case Reference():
                yield Styled("text", _words([Marker(block.number), Text(" "), *block.spans]))
                yield _plain("quote", block.quote)


def _items(block: Bullets) -> Iterator[Styled]:
    for mark, item in zip(block.marks(), block.items, strict=True):
        if block.ordered:  # Word would go on counting from the list before
            yield Styled("text", [Words(f"{mark} "), *_words(item.spans)])
        else:
            yield Styled("item", _words(item.spans))
        if item.code:
            yield _plain("code", item.code.text)
        if item.after:
            yield Styled("text", _words(item.after))


def _plain(look: Look, text: str) -> Styled:
    return Styled(look, [Words(printable(text))])


def _words(spans: Sequence[Span]) -> list[Words]:
    found: list[Words] = []
    for span in spans:
        match span:
            case Text():
                found.append(Words(printable(span.text), span.bold))
            case Code():
                found.append(Words(printable(span.text)))
            case Address():
                found.append(Words(printable(unquote(span.url))))
            case Marker():
                found.append(Words(f"[{span.number}]"))
            case LineBreak():
                found.append(Words("\n"))
            case Statement():
                found += _words(span.spans)
    return found
