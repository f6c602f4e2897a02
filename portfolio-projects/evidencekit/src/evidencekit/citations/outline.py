"""The headings and paragraphs of a Markdown text that someone else wrote."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from evidencekit.core.text import has_words
from evidencekit.language.markup import unmark
from evidencekit.language.wordlists import pattern

_LABEL = pattern("drafts.label")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,80})\*\*[:：]?")
_FOOTNOTE = re.compile(r"\[\^?\d+\]:")
_DEEPEST = 100


@dataclass
class Part:
    """A heading, and the paragraphs below it with their inline markup as written."""

    heading: str
    paragraphs: list[str] = field(default_factory=list)


def outline(markdown: str) -> list[Part]:
    """Cut a text at its headings. Each list item, table row and piece of code is a paragraph of its own."""
    # HTML and link definitions stay text, and an indented line stays prose, so that all of them are checked.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST})
    parser.enable("table").disable(["inline", "reference", "code", "lheading"])
    parts = [Part("")]
    for node in SyntaxTreeNode(parser.parse(markdown)).walk():
        if node.type == "heading":
            parts.append(Part(unmark(_text_of(node))))
        elif node.type == "paragraph":
            _add_lines(parts, _text_of(node))
        elif node.type == "fence":
            _add_lines(parts, node.content)
        elif node.type == "table":
            parts[-1].paragraphs += _rows(node)
    return parts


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
        else:
            parts[-1].paragraphs[-1] += f" {line}"


def _rows(table: SyntaxTreeNode) -> list[str]:
    rows = [[_text_of(cell) for cell in node.children] for node in table.walk() if node.type == "tr"]
    columns, *body = rows
    return ["; ".join(f"{name}: {cell}" for name, cell in zip(columns, row, strict=True)) for row in body]
