"""A result's report in the format that is asked for."""

from dataclasses import replace

from evidencekit.core.outcomes import require_extra
from research_assistant.domain.report import Part, Report
from research_assistant.domain.result import Result
from research_assistant.report.formats.bibtex import bibliography
from research_assistant.report.formats.html import page_html
from research_assistant.report.formats.markdown import report_markdown
from research_assistant.report.formats.pdf import report_pdf
from research_assistant.report.formats.word import report_docx

MEDIA_TYPES = {
    "md": "text/markdown",
    "html": "text/html",
    "zip": "application/zip",
    "bib": "application/x-bibtex",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pdf": "application/pdf",
}
_LIBRARIES = {"docx": "docx", "pdf": "reportlab"}


def require(kind: str) -> None:
    """Raise `UsageError` if this format needs an extra that is not installed."""
    if kind in _LIBRARIES:
        require_extra(f"Writing .{kind}", "export", _LIBRARIES[kind], "fontTools")


def export(result: Result, kind: str) -> bytes:
    """Return the report as "html", "docx" or "pdf", or its sources as "bib"; for any other kind, as Markdown."""
    require(kind)
    match kind:
        case "html":
            return page_html(report_of(result)).encode()
        case "bib":
            return bibliography(result.evidence).encode()
        case "docx":
            return report_docx(report_of(result))
        case "pdf":
            return report_pdf(report_of(result))
    return result.markdown.encode()


def report_of(result: Result) -> Report:
    """Return a result's report as data. One that has none, or whose Markdown a caller has changed, is imported."""
    if result.report and report_markdown(result.report) == result.markdown:
        return result.report
    from research_assistant.report.imported import import_report

    imported = import_report(result.markdown, result.language)
    return replace(imported, title=imported.title or result.question)


def blocks_or_imported(blocks: list[Part] | None, markdown: str) -> list[Part]:
    """Return a brief or a message's body as data, importing it if it was stored without."""
    if blocks is not None or not markdown:
        return blocks or []
    from research_assistant.report.imported import import_blocks

    return import_blocks(markdown)
