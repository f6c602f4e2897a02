"""Read Markdown that comes without its data: what release 1.0.0 stored, and text that matches no stored report."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from evidencekit.language.markup import linkable
from evidencekit.language.scripts import Language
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
    Table,
    Text,
)

_MARKER = re.compile(r"\[(\d{1,6})\]")
_DIGEST = "sha256:"


def _nodes(markdown: str) -> list[SyntaxTreeNode]:
    """Raw HTML, images and written links stay text, whatever the Markdown holds."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "reference"])
    parser.validateLink = lambda url: linkable(url) is not None  # type: ignore[method-assign]
    return SyntaxTreeNode(parser.parse(markdown)).children


def import_report(markdown: str, language: Language) -> Report:
    """Read a document, whose first heading is its title."""
    blocks = import_blocks(markdown)
    if markdown.startswith("# ") and isinstance(blocks[0], Section):
        return Report(blocks[0].heading, language, [*blocks[0].blocks, *blocks[1:]])
    return Report("", language, blocks)


class _OpenSection(NamedTuple):
    level: int
    blocks: list[Part]


def import_blocks(markdown: str) -> list[Part]:
    """Read blocks, each under the heading before it."""
    top: list[Part] = []
    opened = [_OpenSection(0, top)]
    for node, reference in _with_references(_nodes(markdown)):
        if reference:
            opened[-1].blocks.append(reference)
        elif node.type == "heading":
            level = int(node.tag.removeprefix("h"))
            while opened[-1].level >= level:
                opened.pop()
            section = Section(_plain(node), [])
            opened[-1].blocks.append(section)
            opened.append(_OpenSection(level, section.blocks))
        else:
            opened[-1].blocks.extend(_blocks(node))
    return top


def take_references(markdown: str) -> tuple[list[Reference], str]:
    """Return a text's references, and the text without them."""
    lines = markdown.split("\n")
    references = []
    for node, reference in _with_references(_nodes(markdown)):
        if reference:
            references.append(reference)
            start, end = _extent(node)
            lines[start:end] = [""] * (end - start)
    return references, "\n".join(lines)


def _quote_after(node: SyntaxTreeNode) -> SyntaxTreeNode | None:
    following = node.next_sibling
    return following if following and following.type == "blockquote" else None


def _extent(node: SyntaxTreeNode) -> tuple[int, int]:
    last = _quote_after(node) or node
    assert node.map and last.map
    return node.map[0], last.map[1]


def _with_references(nodes: list[SyntaxTreeNode]) -> Iterator[tuple[SyntaxTreeNode, Reference | None]]:
    """Yield each node, with the reference that it opens, if any. The quote of a reference is not yielded again."""
    taken = None
    for node in nodes:
        if node is not taken:
            reference = _reference(node) if node.type == "paragraph" else None
            taken = _quote_after(node) if reference else None
            yield node, reference


def _reference(node: SyntaxTreeNode) -> Reference | None:
    match _spans(node):
        case [Marker(number), *about, Address(url) | Code(url), Text(" · "), Code(last)] if last.startswith(_DIGEST):
            described = "".join(map(_words_of, about)).strip(" ·")
            quote = _quote_after(node)
            quoted = _plain(quote) if quote else ""
            return Reference(number, [described], url, last.removeprefix(_DIGEST), quoted)
    return None


def _blocks(node: SyntaxTreeNode) -> list[Part]:
    if node.type in ("paragraph", "heading"):
        return [Paragraph(_spans(node))]
    if node.type in ("fence", "code_block"):
        return [CodeBlock(node.content.removesuffix("\n"), node.info or "text")]
    if node.type in ("bullet_list", "ordered_list"):
        return _list(node)
    if node.type == "table":
        header, *rows = [part for part in node.walk() if part.type == "tr"]
        cells = [[Paragraph(_spans(cell)) for cell in row.children] for row in rows]
        return [Table([_plain(cell) for cell in header.children], cells)]
    return [block for child in node.children for block in _blocks(child)]


def _list(node: SyntaxTreeNode) -> list[Part]:
    """Read a list. Whatever else its entries hold follows it, so that no text is lost."""
    items: list[ListItem] = []
    others: list[Part] = []
    for entry in node.children:
        match _blocks(entry):
            case [Paragraph(spans), CodeBlock() as code, *rest]:
                items.append(ListItem(spans, code))
            case [Paragraph(spans), *rest]:
                items.append(ListItem(spans))
            case rest:
                pass
        others += rest
    return [Bullets(items, ordered=node.type == "ordered_list"), *others]


def _spans(node: SyntaxTreeNode, bold: bool = False) -> list[Span]:
    if node.type == "text":
        return _with_markers(node.content, bold)
    if node.type == "code_inline":
        return [Code(node.content)]
    if node.type == "link":
        return [Address(str(node.attrs["href"]))]
    if node.type in ("softbreak", "hardbreak"):
        return [LineBreak()]
    return [span for child in node.children for span in _spans(child, bold or node.type == "strong")]


def _with_markers(text: str, bold: bool) -> list[Span]:
    spans: list[Span] = []
    position = 0
    for marker in _MARKER.finditer(text):
        spans += [Text(text[position : marker.start()], bold), Marker(int(marker[1]))]
        position = marker.end()
    spans.append(Text(text[position:], bold))
    return [span for span in spans if span != Text("", bold)]


def _plain(node: SyntaxTreeNode) -> str:
    if node.type == "blockquote":
        return " ".join(map(_plain, node.children))
    if node.type in ("fence", "code_block"):
        return node.content
    return "".join(map(_words_of, _spans(node)))


def _words_of(span: Span) -> str:
    match span:
        case Text() | Code():
            return span.text
        case Address():
            return span.url
        case Marker():
            return f"[{span.number}]"
    return " "
