"""A report as DOCX."""

import io
from typing import Any

from research_assistant.domain.report import Report
from research_assistant.report.formats.paged import Grid, Words, flow_of

_STYLES = {
    "title": "Title",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "item": "List Bullet",
    "quote": "Quote",
    "code": "macro",
}
_CHINESE_FONT = "Microsoft YaHei"
_LONGEST_PROPERTY = 250


def report_docx(report: Report) -> bytes:
    """Draw a Word file, in Word's own styles."""
    import docx

    document = docx.Document()
    document.core_properties.title = report.title[:_LONGEST_PROPERTY]
    document.core_properties.author = "research-assistant"
    for part in flow_of(report):
        if isinstance(part, Grid):
            _add_table(document, part)
        else:
            _write(document.add_paragraph(style=_STYLES.get(part.look)), part.words)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _add_table(document: Any, grid: Grid) -> None:
    table = document.add_table(len(grid.rows), len(grid.rows[0]), style="Table Grid")
    for row, contents in zip(table.rows, grid.rows, strict=True):
        for cell, stretches in zip(row.cells, contents, strict=True):
            _write(cell.paragraphs[0], stretches)


def _write(written: Any, stretches: list[Words]) -> None:
    from docx.oxml.ns import qn

    for text, bold in stretches:
        run = written.add_run(text)
        run.bold = bold or None
        run.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:eastAsia"), _CHINESE_FONT)
