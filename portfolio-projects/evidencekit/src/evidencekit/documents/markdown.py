"""Markdown. Blocks keep the text as written, so that a quote can be found in the file."""

from collections.abc import Iterator

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from evidencekit.core.text import one_line, squeeze
from evidencekit.documents.model import Block, Document, first_heading
from evidencekit.language.markup import unmark

_DEEPEST = 100


def read_markdown(source: str, url: str) -> Document:
    """Read CommonMark with tables. The title is the front matter's, or else the first heading."""
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    if source.startswith("---\n"):  # the plug-in would take a longer rule for front matter too
        parser.use(front_matter_plugin)
    tokens = parser.enable("table").disable("inline").parse(source)
    blocks = [block for block in _blocks(tokens, source.split("\n")) if block.text.strip()]
    title = _declared_title(tokens) or unmark(first_heading(blocks))
    return Document(url, title, blocks, marked_up=True)


def _blocks(tokens: list[Token], lines: list[str]) -> Iterator[Block]:
    columns: tuple[str, ...] = ()
    for at, token in enumerate(tokens):
        parent = tokens[at - 1].type
        span = (token.map[0] + 1, token.map[1]) if token.map else None
        if token.type == "heading_open":
            yield Block("heading", squeeze(tokens[at + 1].content), level=int(token.tag[1]), lines=span)
        elif token.type == "paragraph_open":
            is_item = parent == "list_item_open"
            is_numbered = is_item and tokens[at - 1].info.isdigit()
            yield Block("text", squeeze(tokens[at + 1].content), item=is_item, numbered=is_numbered, lines=span)
        elif token.type in ("fence", "code_block", "front_matter"):
            yield Block("code", token.content.rstrip(), lines=span)
        elif token.type == "html_block":
            yield from _html(token.content)
        elif token.type == "tr_open" and token.map:
            cells = _cells(tokens, at)
            if parent == "thead_open":
                columns = cells
            yield Block("row", lines[token.map[0]].strip(), cells=cells, columns=columns, lines=span)


def _cells(tokens: list[Token], at: int) -> tuple[str, ...]:
    cells = []
    while tokens[at].type != "tr_close":
        if tokens[at].type == "inline":
            cells.append(unmark(tokens[at].content))
        at += 1
    return tuple(cells)


def _html(fragment: str) -> list[Block]:
    from evidencekit.documents.html import read_html

    return read_html(f"<body>{fragment}</body>", "", whole=True).blocks


def _declared_title(tokens: list[Token]) -> str:
    if not tokens or tokens[0].type != "front_matter":
        return ""
    try:
        fields = yaml.load(tokens[0].content, yaml.BaseLoader)  # it makes only strings, lists and mappings
    except (yaml.YAMLError, RecursionError):
        return ""
    title = fields.get("title") if isinstance(fields, dict) else None
    return one_line(title) if isinstance(title, str) else ""
