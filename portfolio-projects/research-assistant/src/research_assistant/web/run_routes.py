"""Routes for research."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, ConfigDict, Field

from evidencekit.core.excerpt import Excerpt
from evidencekit.hosting.server import EVENT_STREAM, event_stream
from evidencekit.language.scripts import Language
from research_assistant.domain.outline import outline_text, read_outline
from research_assistant.domain.request import Request
from research_assistant.domain.run import UNFINISHED
from research_assistant.report.export import MEDIA_TYPES, report_of
from research_assistant.report.formats.html import report_html
from research_assistant.services.history import History
from research_assistant.services.intake import make_request
from research_assistant.services.keeping import can_be_kept
from research_assistant.services.reading import read_for_caller
from research_assistant.services.research import ResearchService
from research_assistant.web.workers import Workers

Position = Annotated[int, Query(ge=0, lt=2**31)]
_POLL_SECONDS = 0.2


class Question(BaseModel):
    """What to research."""

    model_config = ConfigDict(extra="forbid")

    question: str
    sources: list[str] = []
    web: bool = False
    browser: bool = False
    depth: Literal["quick", "standard", "deep"] = "standard"
    lang: Language | None = None
    include_domains: list[str] = []
    exclude_domains: list[str] = []
    follow_up: str | None = None
    revise: bool = False  # change or extend the report of `follow_up`
    outline: str = Field(default="", max_length=30_000)  # as /plans gives its text
    words: int | None = None
    audience: str = ""
    clarification: str = ""

    def request(self, readable: list[str]) -> Request:
        """Return it as a remote caller's request."""
        fields = self.model_dump(exclude_unset=True)
        fields["outline"] = read_outline(self.outline) if self.outline else []
        return make_request(**fields, readable=readable, reports_dir=None)


class Accepted(BaseModel):
    """The run that was started, stopped or resumed."""

    run_id: str


class Source(BaseModel):
    """A file or a web address."""

    source: str


class Report(BaseModel):
    """A saved report."""

    markdown: str
    live: bool = False


def run_routes(service: ResearchService, workers: Workers, readable: list[str]) -> APIRouter:
    """Return the routes. A route's docstring is its description in /openapi.json."""
    router = APIRouter(tags=["research"])
    _add_control(router, service.history, workers, readable)
    _add_history(router, service, workers)
    _add_documents(router, service, readable)
    return router


def _add_control(router: APIRouter, history: History, workers: Workers, readable: list[str]) -> None:
    @router.get("/folders")
    def folders() -> list[str]:
        """The folders whose files may be sources."""
        return readable

    @router.post("/runs", status_code=202)
    async def start(question: Question) -> Accepted:
        """Start a run. It waits its turn if others are running."""
        return Accepted(run_id=await workers.submit(question.request(readable)))

    @router.post("/plans")
    async def plan(question: Question) -> dict[str, Any]:
        """Any question back, an outline (as data, and as `text` to edit) and an estimate. No run is started."""
        made = await workers.plan(question.request(readable))
        return {**made.model_dump(), "text": outline_text(made.outline)}

    @router.post("/runs/{run_id}/cancel")
    async def cancel(run_id: str) -> Accepted:
        """Stop a run. What it has finished is kept, and it can be resumed."""
        await workers.cancel(run_id)
        return Accepted(run_id=run_id)

    @router.post("/runs/{run_id}/resume", status_code=202)
    async def resume(run_id: str) -> Accepted:
        """Continue a cancelled, crashed or orphaned run."""
        found = await asyncio.to_thread(history.run, run_id)
        return Accepted(run_id=await workers.resume(found.run_id))


def _add_history(router: APIRouter, service: ResearchService, workers: Workers) -> None:
    past = service.history

    @router.get("/runs")
    def history(
        q: Annotated[str, Query(max_length=200)] = "", limit: Annotated[int, Query(ge=1, le=1000)] = 50
    ) -> list[dict[str, Any]]:
        """Runs, the newest first; `q` searches questions and reports."""
        return [run.listing() for run in past.recent(limit, q)]

    @router.get("/runs/{run_id}")
    def run(run_id: str) -> dict[str, Any]:
        """A run's status, trace and summary, and its `result` once there is one."""
        found = past.run(run_id)
        html = report_html(report_of(found.result)) if found.result else ""
        return {**past.describe(found), "html": html, "can_be_kept": can_be_kept(found)}

    @router.get("/runs/{run_id}/events", response_class=Response, responses=EVENT_STREAM)
    def events(run_id: str, after: Position = 0, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0) -> Response:
        """Server-sent `trace` and `draft` events, closed by `end`. Resume with Last-Event-ID or `after`."""
        found = past.run(run_id)
        return event_stream(_follow(past, workers, found.run_id, seen=max(after, last_event_id)))

    @router.get("/runs/{run_id}/evidence/{number}")
    def evidence(run_id: str, number: int) -> Excerpt:
        """A quote, with the text around it in its stored snapshot."""
        return past.excerpt(run_id, number)

    @router.get("/runs/{run_id}/evidence/{number}/screenshot", response_class=Response)
    def screenshot(run_id: str, number: int) -> Response:
        """The PNG of browser evidence."""
        return FileResponse(past.screenshot(run_id, number))

    @router.get("/runs/{run_id}/export", response_class=Response)
    def download(run_id: str, format: Literal["md", "html", "docx", "pdf", "bib", "zip"] = "md") -> Response:
        """The report as a file, its sources as BibTeX, or a bundle for `verify`."""
        result = past.result(run_id)
        name = {"Content-Disposition": f'attachment; filename="report-{result.run_id}.{format}"'}
        return Response(service.exported(result, format), media_type=MEDIA_TYPES[format], headers=name)


async def _follow(history: History, workers: Workers, run_id: str, seen: int) -> AsyncIterator[tuple[int, str, Any]]:
    last_progress = None
    while True:
        # The status first: if it says that the run is over, no event can come after those that are read next.
        run = await asyncio.to_thread(history.run, run_id)
        for event in await asyncio.to_thread(history.events, run_id, seen):
            seen = event.id
            yield event.id, "trace", event.public()
        if run.status not in UNFINISHED:
            yield 0, "end", {"status": run.status}
            return
        progress = workers.progress.get(run_id)
        if progress and progress is not last_progress:
            last_progress = progress
            yield 0, "draft" if progress.kind == "writing" else "progress", progress.data
        await asyncio.sleep(_POLL_SECONDS)


def _add_documents(router: APIRouter, service: ResearchService, readable: list[str]) -> None:
    @router.post("/read")
    async def read(body: Source) -> dict[str, str]:
        """One document's main text."""
        document = await read_for_caller(service.settings, body.source, readable)
        return {"url": document.url, "title": document.title, "text": document.text}

    @router.post("/verify")
    async def verify(body: Report) -> dict[str, Any]:
        """Check a report's quotes and sentences again."""
        outcome = await service.verify(body.markdown, live=body.live, readable=readable)
        return outcome.public()
