"""Released functions from when a report was Markdown text."""

import re
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evidencekit.core.evidence import Evidence
from evidencekit.language.scripts import Language
from research_assistant.ambient.deliver.briefing import brief_blocks
from research_assistant.ambient.deliver.living_report import topic_report
from research_assistant.domain.result import Result
from research_assistant.domain.watch import Capture, Change, Conclusion, Shift
from research_assistant.report.formats.html import as_page
from research_assistant.report.formats.markdown import blocks_markdown, report_markdown
from research_assistant.report.layout import Material, lay_out, reference_to

_MARKER = re.compile(r"\[(\d{1,6})\]")


def render(report: Material) -> str:
    """Lay a report out as Markdown."""
    return report_markdown(lay_out(report))


def reference(item: Evidence, language: Language) -> str:
    """Return one reference as Markdown."""
    return blocks_markdown([reference_to(item, language)])


def parser() -> MarkdownIt:
    """Return a Markdown parser with raw HTML, images and written links switched off."""
    return MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["image", "link", "reference"])


def to_html(markdown: str) -> str:
    """Draw a report's Markdown as HTML, with its markers as links."""
    drawing = parser()
    drawing.add_render_rule("text", _with_linked_markers)
    tokens = drawing.parse(markdown)
    for opening, line in pairwise(tokens):
        marker = _MARKER.match(line.content)
        if marker and "`sha256:" in line.content:
            opening.attrs |= {"id": f"ref-{marker[1]}", "class": "reference"}
    return str(drawing.renderer.render(tokens, drawing.options, {}))


def _with_linked_markers(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    return _MARKER.sub(r'<a class="cite" href="#ref-\1" data-cite="\1">\1</a>', escape(tokens[at].content))


def standalone(markdown: str, title: str, language: str) -> str:
    """Draw a report's Markdown as a page of its own."""
    return as_page(to_html(markdown), title, language)


def brief(topic: str, changes: list[Change], capture: Capture, result: Result) -> str:
    """Return a shift's brief as Markdown."""
    return blocks_markdown(brief_blocks(topic, changes, capture, result))


def living_report(topic: str, conclusions: list[Conclusion], shifts: list[Shift]) -> str:
    """Return a topic's living report as Markdown."""
    return report_markdown(topic_report(topic, conclusions, shifts))
