"""Routes for research."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, ConfigDict

from evidencekit.core.evidence import Evidence
from evidencekit.core.excerpt import Excerpt, excerpt
from evidencekit.core.outcomes import Failure, NotFoundError, UsageError
from evidencekit.hosting.server import event_stream
from evidencekit.language.scripts import Language
from research_assistant.intake import make_request
from research_assistant.reading import read_source, verify_report
from research_assistant.records import Result
from research_assistant.report.export import MEDIA_TYPES, export
from research_assistant.report.html import to_html
from research_assistant.service import ResearchService
from research_assistant.store.runs import UNFINISHED
from research_assistant.web.workers import Workers

Position = Annotated[int, Query(ge=0, lt=2**31)]


class Question(BaseModel):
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


class Accepted(BaseModel):
    run_id: str


class Source(BaseModel):
    source: str


class Report(BaseModel):
    markdown: str
    live: bool = False


def run_routes(service: ResearchService, workers: Workers, readable: list[str]) -> APIRouter:
    router = APIRouter(tags=["research"])

    def result_of(run_id: str) -> Result:
        if (result := service.runs.get(run_id).result) is None:
            raise NotFoundError(f"run {run_id} has no report yet")
        return result

    def evidence_of(run_id: str, number: int) -> Evidence:
        if (item := next((item for item in result_of(run_id).evidence if item.id == number), None)) is None:
            raise NotFoundError(f"run {run_id} has no evidence {number}")
        return item

    @router.get("/folders")
    def folders() -> list[str]:
        """The folders whose files may be sources."""
        return readable

    @router.post("/runs", status_code=202)
    async def start(question: Question) -> Accepted:
        """Start a run. It waits its turn if others are running."""
        return Accepted(
            run_id=await workers.submit(make_request(**question.model_dump(), readable=readable, reports_dir=None))
        )

    @router.get("/runs")
    def history(
        q: Annotated[str, Query(max_length=200)] = "", limit: Annotated[int, Query(ge=1, le=1000)] = 50
    ) -> list[dict[str, Any]]:
        """Runs, the newest first; `q` searches questions and reports."""
        return [run.listing() for run in service.runs.recent(limit, q)]

    @router.get("/runs/{run_id}")
    def run(run_id: str) -> dict[str, Any]:
        """A run's status, trace and summary, and its `result` once there is one."""
        found = service.runs.get(run_id)
        return {**service.describe(found), "html": to_html(found.result.markdown) if found.result else ""}

    @router.get(
        "/runs/{run_id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}}
    )
    def events(run_id: str, after: Position = 0, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0) -> Response:
        """The trace as server-sent events, closed by `end`. Resume with Last-Event-ID or `after`."""
        name = service.runs.get(run_id).run_id

        async def follow() -> AsyncIterator[tuple[int, str, Any]]:
            seen, shown = max(after, last_event_id), None
            while True:
                status = (await asyncio.to_thread(service.runs.get, name)).status
                for event in await asyncio.to_thread(service.runs.events, name, seen):
                    seen = event.id
                    yield event.id, "trace", {"id": event.id, "at": event.at, "kind": event.kind, **event.data}
                if status not in UNFINISHED:
                    yield 0, "end", {"status": status}
                    return
                if (latest := workers.progress.get(name)) and latest is not shown:
                    yield 0, "progress", (shown := latest).data
                await asyncio.sleep(0.2)

        return event_stream(follow())

    @router.post("/runs/{run_id}/cancel")
    async def cancel(run_id: str) -> Accepted:
        """Stop a run. What it has finished is kept, and it can be resumed."""
        await workers.cancel(run_id)
        return Accepted(run_id=run_id)

    @router.post("/runs/{run_id}/resume", status_code=202)
    async def resume(run_id: str) -> Accepted:
        """Continue a cancelled or orphaned run."""
        return Accepted(run_id=await workers.resume((await asyncio.to_thread(service.runs.get, run_id)).run_id))

    @router.get("/runs/{run_id}/evidence/{number}")
    def evidence(run_id: str, number: int) -> Excerpt:
        """A quote, with the text around it in its stored snapshot."""
        item = evidence_of(run_id, number)
        return excerpt(service.runs.snapshot(item.sha256) or "", item.quote)

    @router.get("/runs/{run_id}/evidence/{number}/screenshot", response_class=Response)
    def screenshot(run_id: str, number: int) -> Response:
        """The PNG of browser evidence."""
        path = (
            service.settings.research_home / "screenshots" / Path(evidence_of(run_id, number).screenshot or "none").name
        )
        if not path.is_file():
            raise NotFoundError("this evidence has no screenshot")
        return FileResponse(path)

    @router.get("/runs/{run_id}/export", response_class=Response)
    def download(run_id: str, format: Literal["md", "html", "docx", "pdf"] = "md") -> Response:
        """The report as a file."""
        result = result_of(run_id)
        name = {"Content-Disposition": f'attachment; filename="report-{result.run_id}.{format}"'}
        return Response(export(result, format), media_type=MEDIA_TYPES[format], headers=name)

    @router.post("/read")
    async def read(body: Source) -> dict[str, str]:
        """One document's main text."""
        document = await read_source(service.settings, body.source, readable)
        if isinstance(document, Failure):
            raise UsageError(f"could not read {body.source} ({document})")
        return {"url": document.url, "title": document.title, "text": document.text}

    @router.post("/verify")
    async def verify(body: Report) -> dict[str, Any]:
        """Check a report's quotes and sentences again."""
        outcome = await verify_report(service.settings, service.runs, body.markdown, live=body.live, readable=readable)
        return {"ok": not outcome.problems, **asdict(outcome)}

    return router
