"""A report as Markdown, HTML, DOCX or PDF."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from evidencekit.core.outcomes import require_extra
from research_assistant.records import Result
from research_assistant.report.html import parser, standalone

MEDIA_TYPES = {
    "md": "text/markdown",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pdf": "application/pdf",
}
_NEEDS = {"docx": "docx", "pdf": "reportlab"}


@dataclass(frozen=True)
class _Paragraph:
    style: str  # h1, h2, h3, text, item, quote or code
    runs: list[tuple[str, bool]]  # text, and whether it is bold


def require(kind: str) -> None:
    if kind in _NEEDS:
        require_extra(f"Writing .{kind}", "export", _NEEDS[kind])


def export(result: Result, kind: str) -> bytes:
    require(kind)
    if kind == "html":
        return standalone(result.markdown, result.question, result.language).encode()
    writer = {"docx": _docx, "pdf": _pdf}.get(kind)
    return writer(result) if writer else result.markdown.encode()


def _paragraphs(markdown: str) -> Iterator[_Paragraph]:
    styles = ["text"]
    for token in parser().parse(markdown):
        style = {"heading": token.tag, "list_item": "item", "blockquote": "quote"}.get(token.type.rpartition("_")[0])
        if style:
            styles = [*styles, style] if token.nesting > 0 else styles[:-1]
        elif token.type == "fence":
            yield _Paragraph("code", [(token.content.rstrip(), False)])
        elif token.type == "inline":
            runs, bold = [], False
            for child in token.children or []:
                bold = child.type == "strong_open" or (bold and child.type != "strong_close")
                runs.append(("\n" if child.type == "softbreak" else child.content, bold))
            yield _Paragraph(styles[-1], runs)


def _docx(result: Result) -> bytes:
    import docx
    from docx.oxml.ns import qn

    styles = {
        "h1": "Title",
        "h2": "Heading 1",
        "h3": "Heading 2",
        "item": "List Bullet",
        "quote": "Quote",
        "code": "macro",
    }
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = result.question[:250], "research-assistant"
    for paragraph in _paragraphs(result.markdown):
        written = document.add_paragraph(style=styles.get(paragraph.style))
        for text, bold in paragraph.runs:
            run = written.add_run(text)
            run.bold = bold or None
            run.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:eastAsia"), "Microsoft YaHei")
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _pdf(result: Result) -> bytes:
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))  # a standard font that viewers supply
    looks: dict[str, dict[str, Any]] = {
        "h1": {"fontName": "Helvetica-Bold", "fontSize": 17, "leading": 23},
        "h2": {"fontName": "Helvetica-Bold", "fontSize": 13, "spaceBefore": 14, "keepWithNext": True},
        "h3": {"fontName": "Helvetica-Bold", "spaceBefore": 8, "keepWithNext": True},
        "item": {"leftIndent": 14},
        "quote": {"leftIndent": 14, "textColor": "#555555"},
        "code": {"fontName": "Courier", "fontSize": 9, "leftIndent": 14},
    }
    story: list[Any] = []
    for paragraph in _paragraphs(result.markdown):
        markup = "".join(f"<b>{escape(text)}</b>" if bold else escape(text) for text, bold in paragraph.runs)
        markup = re.sub("[^\0-\xff—–“”‘’…•€]+", r'<font name="STSong-Light">\g<0></font>', markup)
        markup = re.sub(r"(?m)^ +", lambda indent: "&nbsp;" * len(indent[0]), markup).replace("\n", "<br/>")
        look = {
            "fontSize": 10.5,
            "leading": 16,
            "spaceAfter": 6,
            "wordWrap": "CJK" if result.language == "zh" else None,
        }
        style = ParagraphStyle(paragraph.style, **{**look, **looks.get(paragraph.style, {})})
        story.append(Paragraph(markup, style, bulletText="•" if paragraph.style == "item" else None))
    SimpleDocTemplate(stream := io.BytesIO(), title=result.question).build(story)
    return stream.getvalue()
