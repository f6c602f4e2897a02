"""Our Markdown as HTML. Raw HTML, images and written links are switched off, whatever the text holds."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKER = re.compile(r"\[(\d{1,6})\]")


def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["image", "link", "reference"])


def _text(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return _MARKER.sub(r'<a class="cite" href="#ref-\1" data-cite="\1">\1</a>', escape(tokens[at].content))


def to_html(markdown: str) -> str:
    md = parser()
    md.add_render_rule("text", _text)
    tokens = md.parse(markdown)
    for opening, inline in pairwise(tokens):
        if (entry := _MARKER.match(inline.content)) and "`sha256:" in inline.content:
            opening.attrs |= {"id": f"ref-{entry[1]}", "class": "reference"}
    return str(md.renderer.render(tokens, md.options, {}))


def standalone(markdown: str, title: str, language: str) -> str:
    style = (files("evidencekit") / "hosting" / "static" / "base.css").read_text("utf-8")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<title>{escape(title)}</title><style>{style}</style><main class="report">{to_html(markdown)}</main></html>'
    )
