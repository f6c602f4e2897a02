"""A report for whoever has its link. The link shows the report as it was written, and leads to nothing else."""

from html import escape
from urllib.parse import unquote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from evidencekit.core.outcomes import NotFoundError
from research_assistant.domain.result import Result
from research_assistant.report.export import report_of
from research_assistant.report.formats.html import report_html
from research_assistant.web.access import AllSpaces, Working

router = APIRouter(tags=["sharing"])


@router.post("/api/runs/{run_id}/link", status_code=201)
def make_link(run_id: str, space: Working, spaces: AllSpaces) -> dict[str, str]:
    """Make a read-only link to a report. Its `path` is shown this once; DELETE /api/shares/{id} withdraws it."""
    result = space.research.history.result(run_id)
    share, secret = spaces.team.shares.give_link(space.user, spaces.thing(space.user, "run", result.run_id))
    return {"id": share.id, "path": f"/r/{secret}"}


@router.get("/r/{secret}", response_class=HTMLResponse)
def linked_report(secret: str, spaces: AllSpaces) -> HTMLResponse:
    """The report that a link leads to. It needs no account."""
    try:
        result = spaces.linked_report(secret)
    except NotFoundError:
        return _page("<p>This link is wrong, or has been withdrawn.</p><p>链接有误，或已被撤回。</p>", "404", "en", 404)
    report = report_of(result)
    return _page(_without_folders(report_html(report), result), report.title, report.language, 200)


def _without_folders(markup: str, result: Result) -> str:
    """A stranger is told a file's name, and not where the server keeps it."""
    places = [item.url for item in result.evidence] + [item.url for item in result.unread]
    folders = {place.rpartition("/")[0] + "/" for place in places if place.startswith("file:")}
    for folder in sorted(folders, key=len, reverse=True):
        markup = markup.replace(escape(folder), "").replace(escape(unquote(folder)), "")
    return markup


def _page(body: str, title: str, language: str, status: int) -> HTMLResponse:
    markup = (
        f'<!doctype html><html lang="{escape(language)}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><meta name="robots" content="noindex">'
        '<link rel="icon" href="/shared/icon.svg"><link rel="stylesheet" href="/shared/base.css">'
        f'<title>{escape(title)}</title><main class="report">{body}</main></html>'
    )
    return HTMLResponse(markup, status)
