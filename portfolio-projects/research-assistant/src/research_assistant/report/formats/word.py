"""A report as DOCX."""

import io
import uuid
from typing import Any

from research_assistant.domain.report import Report
from research_assistant.report.formats.fonts import Font, font_for
from research_assistant.report.formats.paged import Grid, Words, characters_in, flow_of

_STYLES = {
    "title": "Title",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "item": "List Bullet",
    "quote": "Quote",
    "code": "macro",
}
_CHINESE_FONT = "Microsoft YaHei"
_EAST_ASIAN = "\u2e80"  # and above
_SCRAMBLED_FONT = "application/vnd.openxmlformats-officedocument.obfuscatedFont"
_FONT_ENTRY = (
    '<w:font w:name="{name}"><w:altName w:val="Microsoft YaHei"/><w:charset w:val="86"/><w:embedRegular r:id="{link}"'
    ' w:fontKey="{{{key}}}" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"/></w:font>'
)
_LONGEST_PROPERTY = 250


def report_docx(report: Report) -> bytes:
    """Draw a Word file, in Word's own styles. It carries a font for its Chinese."""
    import docx

    document = docx.Document()
    document.core_properties.title = report.title[:_LONGEST_PROPERTY]
    document.core_properties.author = "research-assistant"
    flow = list(flow_of(report))
    font = font_for({character for character in characters_in(flow) if character >= _EAST_ASIAN})
    if font:
        _embed(document, font)
    chinese = font.name if font else _CHINESE_FONT
    for part in flow:
        if isinstance(part, Grid):
            _add_table(document, part, chinese)
        else:
            _write(document.add_paragraph(style=_STYLES.get(part.look)), part.words, chinese)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _add_table(document: Any, grid: Grid, font: str) -> None:
    from docx.oxml import OxmlElement

    table = document.add_table(len(grid.rows), len(grid.rows[0]), style="Table Grid")
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # it is repeated on each page
    for row, contents in zip(table.rows, grid.rows, strict=True):
        for cell, stretches in zip(row.cells, contents, strict=True):
            _write(cell.paragraphs[0], stretches, font)


def _write(written: Any, stretches: list[Words], font: str) -> None:
    from docx.oxml.ns import qn

    for text, bold in stretches:
        run = written.add_run(text)
        run.bold = bold or None
        run.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:eastAsia"), font)


def _embed(document: Any, font: Font) -> None:
    """Put a font into the file, scrambled with a key as ECMA-376, 17.8.1 asks."""
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import OxmlElement

    key = uuid.uuid4()
    mask = key.bytes[::-1] * 2
    scrambled = bytes(byte ^ bits for byte, bits in zip(font.data, mask, strict=False)) + font.data[len(mask) :]
    table = document.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE)
    part = Part(PackURI("/word/fonts/font1.odttf"), _SCRAMBLED_FONT, scrambled, document.part.package)
    link = table.relate_to(part, RELATIONSHIP_TYPE.FONT)
    entry = _FONT_ENTRY.format(name=font.name, link=link, key=str(key).upper())
    table._blob = table.blob.replace(b"</w:fonts>", f"{entry}</w:fonts>".encode())
    settings = document.settings.element
    settings.insert(len(settings.xpath("w:view | w:zoom")), OxmlElement("w:embedTrueTypeFonts"))
