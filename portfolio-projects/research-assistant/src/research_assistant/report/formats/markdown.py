"""A report as Markdown. All text goes through `inert`, so none of it can become markup."""

from collections.abc import Sequence

from evidencekit.core.text import one_line
from evidencekit.language.markup import code_block, code_span, inert, link
from research_assistant.domain.report import (
    Address,
    Bullets,
    Code,
    CodeBlock,
    LineBreak,
    ListItem,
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

BRIEF_LEVEL = 3  # of the headings in a message, which is shown inside some other page


def report_markdown(report: Report) -> str:
    """Draw a whole document."""
    return f"# {inert(report.title)}\n\n{blocks_markdown(report.blocks, level=2)}\n"


def blocks_markdown(blocks: Sequence[Part], level: int = BRIEF_LEVEL) -> str:
    """Draw some blocks, with their outermost headings at `level`."""
    drawn = [_block(block, level) for block in blocks]
    return "\n\n".join(text for text in drawn if text)


def _block(block: Part, level: int) -> str:
    match block:
        case Section():
            heading = f"{'#' * min(level, 6)} {inert(block.heading)}"
            return f"{heading}\n\n{blocks_markdown(block.blocks, level + 1)}"
        case Paragraph():
            return _spans(block.spans)
        case Bullets():
            return "\n".join(map(_item, block.marks(), block.items))
        case Table():
            return _table(block)
        case CodeBlock():
            return code_block(block.text, block.language)
        case Reference():
            return f"[{block.number}] {_spans(block.spans)}\n\n> {inert(block.quote)}"


def _item(mark: str, item: ListItem) -> str:
    indent = " " * (len(mark) + 1)
    text = f"{mark} " + _spans(item.spans).replace("\n", f"\n{indent}")
    if item.code is None:
        return text
    lines = code_block(item.code.text, item.code.language).split("\n")
    if item.after:
        lines += ["", _spans(item.after)]
    indented = "\n".join(indent + line if line else "" for line in lines)
    return f"{text}\n\n{indented}\n"


def _table(table: Table) -> str:
    rows = [[inert(name) for name in table.columns], ["---"] * len(table.columns)]
    rows += [[_spans(cell.spans) for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(text: str) -> str:
    if text.startswith("\\|"):  # `inert` has escaped it already
        text = text.removeprefix("\\")
    return text.replace("\n", " ").replace("|", "\\|")


def _spans(spans: Sequence[Span]) -> str:
    return "".join(map(_span, spans))


def _span(span: Span) -> str:
    match span:
        case Text():
            return _text(span)
        case Code():
            return code_span(one_line(span.text))
        case Address():
            return link(span.url)
        case Marker():
            return f"[{span.number}]"
        case LineBreak():
            return "\n"
        case Statement():
            return _spans(span.spans)


def _text(span: Text) -> str:
    words = inert(span.text)
    if not words:
        return " " if span.text else ""
    if span.bold:
        words = f"**{words}**"
    before = " " if span.text.startswith(" ") else ""
    after = " " if span.text.endswith(" ") else ""
    return before + words + after
