"""A report as PDF. It carries a font for all that the standard Latin fonts lack."""

import io
import logging
import re
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

from evidencekit.language.scripts import Language
from research_assistant.domain.report import Report
from research_assistant.report.formats.fonts import Font, font_for
from research_assistant.report.formats.paged import Grid, Styled, Words, characters_in, flow_of

log = logging.getLogger(__name__)

_VIEWERS_FONT = "STSong-Light"  # a standard Chinese font that most viewers supply
_IS_LATIN = re.compile("[\0-\xff—–“”‘’…•€]")
_BEYOND_16_BITS = re.compile(r"> <([0-9A-F]{5,6})>")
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
_TABLE_LOOK = [
    ("GRID", (0, 0), (-1, -1), 0.5, "#999999"),
    ("BACKGROUND", (0, 0), (-1, 0), "#f0f0f0"),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
]


def report_pdf(report: Report) -> bytes:
    """Draw a PDF on A4 pages."""
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.platypus import SimpleDocTemplate

    flow = list(flow_of(report))
    wanted = {character for character in characters_in(flow) if not _IS_LATIN.match(character)}
    font = font_for(wanted)
    if font:
        pdfmetrics.registerFont(_embedded(font))
    if missing := wanted - (font.characters if font else set()):
        log.warning(
            "No font here has %s, so the PDF does not carry it; install Noto's fonts.", "".join(sorted(missing)[:20])
        )
        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(_VIEWERS_FONT))
    setter = _Setter(report.language, font)
    story = [setter.table(part) if isinstance(part, Grid) else setter.paragraph(part) for part in flow]
    stream = io.BytesIO()
    SimpleDocTemplate(stream, title=report.title).build(story)
    return stream.getvalue()


def _embedded(font: Font) -> Any:
    from reportlab.pdfbase.ttfonts import TTFont

    class WithAllOfUnicode(TTFont):
        """ReportLab maps 𠮷 to five hex digits where PDF wants UTF-16, and it would be copied as another character."""

        def addObjects(self, doc: Any) -> None:
            super().addObjects(doc)
            for name, stream in doc.idToObject.items():
                if name.startswith("toUnicodeCMap:"):
                    stream.content = _BEYOND_16_BITS.sub(_as_utf16, stream.content)

    return WithAllOfUnicode(font.name, io.BytesIO(font.data))


def _as_utf16(code: re.Match[str]) -> str:
    return f"> <{chr(int(code[1], 16)).encode('utf-16-be').hex().upper()}>"


@dataclass(frozen=True)
class _Setter:
    language: Language
    font: Font | None

    def table(self, grid: Grid) -> Any:
        from reportlab import platypus

        cells = [[self.paragraph(Styled("text", cell)) for cell in row] for row in grid.rows]
        look: Any = _TABLE_LOOK
        return platypus.Table(cells, style=look, repeatRows=1, splitInRow=1, spaceAfter=6)

    def paragraph(self, styled: Styled) -> Any:
        from reportlab import platypus
        from reportlab.lib.styles import ParagraphStyle

        settings: dict[str, Any] = {
            **_BODY,
            **_LOOKS[styled.look],
            "wordWrap": "CJK" if self.language == "zh" else None,
        }
        bullet = "•" if styled.look == "item" else None
        return platypus.Paragraph(
            self._markup(styled.words), ParagraphStyle(styled.look, **settings), bulletText=bullet
        )

    def _markup(self, stretches: list[Words]) -> str:
        """Write ReportLab's own small markup."""
        markup = "".join(f"<b>{self._in_fonts(text)}</b>" if bold else self._in_fonts(text) for text, bold in stretches)
        return "<br/>".join(_keep_indent(line) for line in markup.split("\n"))

    def _in_fonts(self, text: str) -> str:
        pieces = []
        for font, run in groupby(text, self._font_of):
            if font is None:  # its number is better than a blank, or another character
                pieces += [f"[U+{ord(character):04X}]" for character in run]
            else:
                written = escape("".join(run))
                pieces.append(f'<font name="{font}">{written}</font>' if font else written)
        return "".join(pieces)

    def _font_of(self, character: str) -> str | None:
        """Return "" for the paragraph's own font, and None if no font has the character."""
        if _IS_LATIN.match(character):
            return ""
        if self.font and character in self.font.characters:
            return self.font.name
        return _VIEWERS_FONT if character.encode("gbk", "ignore") else None


def _keep_indent(line: str) -> str:
    text = line.lstrip(" ")
    return "&nbsp;" * (len(line) - len(text)) + text
