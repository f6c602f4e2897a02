"""Plain text and reStructuredText, which share underlined headings and tables drawn in characters.

docutils is not used: it rejects Sphinx's directives, and does not keep the text as written.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from evidencekit.core.text import squeeze
from evidencekit.documents.drawn_tables import drawn_table
from evidencekit.documents.model import TERM_LEVEL, Block, Document, first_heading
from evidencekit.language.markup import unmark

_BLANK_LINES = re.compile(r"(\n(?:[ \t]*\n)+)")
_RULE = re.compile(r"""([=\-~^"'*#+`])\1{2,}\s*""")
_ITEM = re.compile(r"\n(?=\s*(?:[-*•]|\d+[.)]) )")
_DIRECTIVE = re.compile(r"\s*\.\. (?P<name>[\w:-]+)::\s*(?P<argument>.*)")
_LONGEST_HEADING = 150

# Parts of directives' names.
_DEFINING = (
    "function",
    "method",
    "class",
    "data",
    "attribute",
    "exception",
    "envvar",
    "option",
    "macro",
    "member",
    "type",
)
_SILENT = ("code", "index", "toctree", "highlight", "image", "include", "currentmodule", "author", "testsetup", "raw")


def read_plain(source: str, url: str, *, rst: bool = False) -> Document:
    """Read text in which blank lines part the paragraphs."""
    reader = _ChunkReader(rst)
    blocks: list[Block] = []
    line = 1
    for chunk in _BLANK_LINES.split(source):
        if chunk.strip():
            first = line + len(chunk) - len(chunk.lstrip("\n"))
            lines = chunk.strip("\n").split("\n")
            blocks += [replace(block, lines=(first, first + len(lines) - 1)) for block in reader.read(lines)]
        line += chunk.count("\n")
    blocks = [block for block in blocks if block.text.strip()]
    return Document(url, unmark(first_heading(blocks[:3])), blocks, marked_up=rst)


class _ChunkReader:
    def __init__(self, rst: bool) -> None:
        self._rst = rst
        self._underlines: list[str] = []  # in the order first seen, which gives their levels
        self._code_below: int | None = None  # chunks indented further than this are code

    def read(self, lines: list[str]) -> Iterator[Block]:
        indent = len(lines[0]) - len(lines[0].lstrip())
        if self._code_below is not None and indent > self._code_below:
            yield Block("code", "\n".join(lines))
            return
        self._code_below = None
        heading, lines = self._take_heading(lines)
        if heading:
            yield heading
        if lines and self._rst:
            yield from self._read_markup(lines, indent)
        elif lines:
            yield from _paragraphs(lines)

    def _take_heading(self, lines: list[str]) -> tuple[Block | None, list[str]]:
        overlined = _RULE.fullmatch(lines[0]) is not None
        rest = lines[1:] if overlined else lines
        if len(rest) < 2 or not _RULE.fullmatch(rest[1]) or not 0 < len(rest[0].strip()) < _LONGEST_HEADING:
            return None, lines
        underline = rest[1][:2] if overlined else rest[1][0]
        if underline not in self._underlines:
            self._underlines.append(underline)
        level = min(6, self._underlines.index(underline) + 1)
        return Block("heading", squeeze(rest[0]), level), rest[2:]

    def _read_markup(self, lines: list[str], indent: int) -> list[Block]:
        directive = _DIRECTIVE.match(lines[0])
        is_code_directive = directive is not None and "code" in directive["name"]
        ends_in_colons = directive is None and "\n".join(lines).rstrip().endswith("::")
        if is_code_directive or ends_in_colons:
            self._code_below = indent
        if directive is None:
            return [] if _is_comment(lines[0]) else _paragraphs(lines)
        name = directive["name"]
        if name.endswith("var") or any(part in name for part in _DEFINING):
            level = TERM_LEVEL + 1 if indent else TERM_LEVEL
            return [Block("heading", directive["argument"], level)]
        if any(part in name for part in _SILENT):
            return []
        return _paragraphs(lines)


def _is_comment(line: str) -> bool:
    is_footnote = line.lstrip().startswith(".. [")
    return line.lstrip().startswith(".. ") and not is_footnote


def _paragraphs(lines: list[str]) -> list[Block]:
    return drawn_table(lines) or [Block("text", squeeze(item)) for item in _ITEM.split("\n".join(lines))]
