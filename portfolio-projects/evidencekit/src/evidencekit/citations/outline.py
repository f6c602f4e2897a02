"""The headings and blocks of a Markdown text that someone else wrote."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from evidencekit.citations.layout import Place, Shape
from evidencekit.core.text import has_words, squeeze
from evidencekit.language.markup import unmark
from evidencekit.language.wordlists import pattern

_LABEL = pattern("drafts.label")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,80})\*\*[:：]?")
_FOOTNOTE = re.compile(r"\[\^?\d+\]:")
_NUMBERED = re.compile(r"\d{1,2}[.)] +")  # in CommonMark, only "1." can interrupt a paragraph
_DEEPEST = 100


class Piece(NamedTuple):
    """A paragraph, an entry of a list, a cell or some code, with its inline markup as written."""

    text: str
    place: Place


@dataclass
class Part:
    """A heading, and what stands below it."""

    heading: str
    pieces: list[Piece] = field(default_factory=list)


def outline(markdown: str) -> list[Part]:
    """Cut a text at its headings."""
    reader = _Reader()
    blocks = _blocks_of(markdown)
    for block in blocks:
        for node in _blocks_of(block.content) if _wraps_prose(block, blocks) else [block]:
            reader.add(node)
    return reader.parts


def _blocks_of(markdown: str) -> list[SyntaxTreeNode]:
    # HTML and link definitions stay text, and an indented line stays prose, so that all of them are checked.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST})
    parser.enable("table").disable(["inline", "reference", "code", "lheading"])
    return SyntaxTreeNode(parser.parse(markdown)).children


def _wraps_prose(block: SyntaxTreeNode, blocks: list[SyntaxTreeNode]) -> bool:
    """Models often put their whole reply in a fence."""
    if block.type != "fence":
        return False
    return block.info in ("markdown", "md") or (not block.info and len(blocks) == 1)


def _text_of(node: SyntaxTreeNode) -> str:
    return node.children[0].content


class _Reader:
    def __init__(self) -> None:
        self.parts = [Part("")]
        self._numbers = count()

    def _new(self, shape: Shape) -> Place:
        return Place(shape, next(self._numbers))

    def _put(self, text: str, place: Place) -> None:
        self.parts[-1].pieces.append(Piece(text, place))

    def add(self, block: SyntaxTreeNode) -> None:
        match block.type:
            case "heading":
                self.parts.append(Part(unmark(_text_of(block))))
            case "paragraph":
                self._add_lines(_text_of(block))
            case "bullet_list" | "ordered_list":
                self._add_list(block)
            case "blockquote":
                for child in block.children:
                    self._add_inside(child, self._new("reasoning"))
            case _:
                self._add_inside(block, self._new("paragraph"))

    def _add_list(self, block: SyntaxTreeNode) -> None:
        place = self._new("step" if block.type == "ordered_list" else "bullet")
        for number, entry in enumerate(block.children):
            self._add_inside(entry, replace(place, item=number))

    def _add_inside(self, block: SyntaxTreeNode, place: Place) -> None:
        """Inside a list or a quotation nothing counts as a heading, because a heading is not checked as a claim."""
        for node in block.walk():
            if node.type in ("heading", "paragraph"):
                self._put(squeeze(_text_of(node)), place)
            elif node.type == "fence" and node.content.strip():
                language = "".join(filter(str.isalnum, node.info.partition(" ")[0]))
                self._put(node.content.rstrip(), replace(place, shape="code", language=language))
            elif node.type == "table":
                self._add_table(node)

    def _add_lines(self, text: str) -> None:
        """Add one paragraph. Models also mark a heading with a line in bold, which then divides it."""
        lines: list[str] = []
        for line in map(str.strip, text.split("\n")):
            bold = _BOLD_LINE.fullmatch(line)
            number = _NUMBERED.match(line)
            is_heading = bold or _LABEL.fullmatch(line)
            if not (is_heading or number or _FOOTNOTE.match(line) or not has_words(line)):
                lines.append(line)
                continue
            self._put(" ".join(lines), self._new("paragraph"))
            lines = [line[number.end() :]] if number else []
            if is_heading:
                self.parts.append(Part(unmark(bold[1] if bold else line[:-1])))
        self._put(" ".join(lines), self._new("paragraph"))

    def _add_table(self, table: SyntaxTreeNode) -> None:
        header, *rows = [[_text_of(cell) for cell in node.children] for node in table.walk() if node.type == "tr"]
        place = replace(self._new("cell"), corner=header[0])
        for number, row in enumerate(rows):
            in_row = replace(place, item=number, label=row[0])
            for column, cell in enumerate(row):
                self._put(cell, replace(in_row, column=column, column_name=header[column]))
