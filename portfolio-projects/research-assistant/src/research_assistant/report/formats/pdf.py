"""A report as PDF."""

import io
import re
from html import escape
from typing import Any

from evidencekit.language.scripts import Language
from research_assistant.domain.report import Report
from research_assistant.report.formats.paged import Grid, Styled, Words, flow_of

_CHINESE_FONT = "STSong-Light"  # a standard font that viewers supply
_BEYOND_LATIN = re.compile("[^\0-\xff—–“”‘’…•€]+")
_BODY = {"fontSize": 10.5, "leading": 16, "spaceAfter": 6}
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"fontName": "Helvetica-Bold", "fontSize": 17, "leading": 23},
    "heading": {"fontName": "Helvetica-Bold", "fontSize": 13, "spaceBefore": 14, "keepWithNext": True},
    "subheading": {"fontName": "Helvetica-Bold", "spaceBefore": 8, "keepWithNext": True},
    "text": {},
    "item": {"leftIndent": 14},
    "quote": {"leftIndent": 14, "textColor": "#555555"},
    "code": {"fontName": "Courier", "fontSize": 9, "leftIndent": 14},
}
_TABLE_LOOK = [("GRID", (0, 0), (-1, -1), 0.5, "#999999"), ("VALIGN", (0, 0), (-1, -1), "TOP")]


def report_pdf(report: Report) -> bytes:
    """Draw a PDF on A4 pages."""
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.platypus import SimpleDocTemplate

    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(_CHINESE_FONT))
    story = [
        _table(part, report.language) if isinstance(part, Grid) else _paragraph(part, report.language)
        for part in flow_of(report)
    ]
    stream = io.BytesIO()
    SimpleDocTemplate(stream, title=report.title).build(story)
    return stream.getvalue()


def _table(grid: Grid, language: Language) -> Any:
    from reportlab import platypus

    cells = [[_paragraph(Styled("text", cell), language) for cell in row] for row in grid.rows]
    look: Any = _TABLE_LOOK
    return platypus.Table(cells, style=look, repeatRows=1, splitInRow=1, spaceAfter=6)


def _paragraph(styled: Styled, language: Language) -> Any:
    from reportlab import platypus
    from reportlab.lib.styles import ParagraphStyle

    settings: dict[str, Any] = {**_BODY, **_LOOKS[styled.look], "wordWrap": "CJK" if language == "zh" else None}
    bullet = "•" if styled.look == "item" else None
    return platypus.Paragraph(_markup(styled.words), ParagraphStyle(styled.look, **settings), bulletText=bullet)


def _markup(stretches: list[Words]) -> str:
    """Write ReportLab's own small markup."""
    markup = "".join(f"<b>{escape(text)}</b>" if bold else escape(text) for text, bold in stretches)
    markup = _BEYOND_LATIN.sub(rf'<font name="{_CHINESE_FONT}">\g<0></font>', markup)
    return "<br/>".join(_keep_indent(line) for line in markup.split("\n"))


def _keep_indent(line: str) -> str:
    text = line.lstrip(" ")
    return "&nbsp;" * (len(line) - len(text)) + text
