"""The headings and paragraphs of a Markdown text that someone else wrote."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from evidencekit.core.text import has_words, squeeze
from evidencekit.language.markup import unmark
from evidencekit.language.wordlists import pattern

_LABEL = pattern("drafts.label")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,80})\*\*[:：]?")
_FOOTNOTE = re.compile(r"\[\^?\d+\]:")
_NUMBERED = re.compile(r"\d{1,2}[.)] +")  # in CommonMark, only "1." can interrupt a paragraph
_DEEPEST = 100


@dataclass
class Part:
    """A heading, and the paragraphs below it with their inline markup as written."""

    heading: str
    paragraphs: list[str] = field(default_factory=list)


def outline(markdown: str) -> list[Part]:
    """Cut a text at its headings. Each list item and table row is a paragraph of its own."""
    parts = [Part("")]
    for block in _blocks_of(markdown):
        # Models often put their whole reply in a fence.
        unwrapped = _blocks_of(block.content) if block.type == "fence" else [block]
        for node in unwrapped:
            _add_block(parts, node)
    return parts


def _blocks_of(markdown: str) -> list[SyntaxTreeNode]:
    # HTML and link definitions stay text, and an indented line stays prose, so that all of them are checked.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST})
    parser.enable("table").disable(["inline", "reference", "code", "lheading"])
    return SyntaxTreeNode(parser.parse(markdown)).children


def _add_block(parts: list[Part], block: SyntaxTreeNode) -> None:
    if block.type == "heading":
        parts.append(Part(unmark(_text_of(block))))
    elif block.type == "paragraph":
        _add_lines(parts, _text_of(block))
    else:
        parts[-1].paragraphs += _prose_in(block)


def _prose_in(block: SyntaxTreeNode) -> list[str]:
    """Inside a list or a quotation nothing counts as a heading, because a heading is not checked."""
    paragraphs = []
    for node in block.walk():
        if node.type in ("heading", "paragraph"):
            paragraphs.append(squeeze(_text_of(node)))
        elif node.type == "fence":
            paragraphs.append(squeeze(node.content))
        elif node.type == "table":
            paragraphs += _rows(node)
    return paragraphs


def _text_of(node: SyntaxTreeNode) -> str:
    return node.children[0].content


def _add_lines(parts: list[Part], text: str) -> None:
    """Add one paragraph. Models also mark a heading with a line in bold, which then divides it."""
    parts[-1].paragraphs.append("")
    for line in map(str.strip, text.split("\n")):
        bold = _BOLD_LINE.fullmatch(line)
        if bold or _LABEL.fullmatch(line):
            heading = bold[1] if bold else line[:-1]
            parts.append(Part(unmark(heading), [""]))
        elif _FOOTNOTE.match(line) or not has_words(line):
            parts[-1].paragraphs.append("")
        elif number := _NUMBERED.match(line):
            parts[-1].paragraphs.append(line[number.end() :])
        else:
            parts[-1].paragraphs[-1] += f" {line}"


def _rows(table: SyntaxTreeNode) -> list[str]:
    rows = [[_text_of(cell) for cell in node.children] for node in table.walk() if node.type == "tr"]
    columns, *body = rows
    return ["; ".join(f"{name}: {cell}" for name, cell in zip(columns, row, strict=True)) for row in body]
