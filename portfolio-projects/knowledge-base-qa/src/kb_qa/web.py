"""The HTTP API, and the page that uses it."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from evidencekit.core.evidence import Evidence
from evidencekit.core.excerpt import Excerpt, excerpt
from evidencekit.core.files import slug, write_atomically
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import printable
from evidencekit.documents.formats import known_suffixes
from evidencekit.documents.pictures import page_png
from evidencekit.documents.reader import MAX_FILE_BYTES
from evidencekit.hosting.gate import Caller, Rules
from evidencekit.hosting.server import event_stream, new_app
from kb_qa import __version__
from kb_qa.records import Answer, source_of
from kb_qa.service import KnowledgeBase

_AT_ONCE, _MAX_WAITING = 4, 100


class Question(BaseModel):
    question: str
    follow_up: str | None = None


class Feedback(BaseModel):
    helpful: bool
    comment: str = Field(default="", max_length=2000)


def _rules(kb: KnowledgeBase) -> Rules:
    def identify(secret: str) -> Caller | None:
        default = kb.settings.kb_requests_per_minute
        if not kb.store.all_keys():
            return Caller("local", default)
        key = kb.store.key(secret)
        return Caller(f"key {key[0]}", key[1] or default) if key else None

    return Rules(identify, "kb_key", lambda path: MAX_FILE_BYTES if path == "/api/documents" else 2**20)


def build_app(kb: KnowledgeBase) -> FastAPI:
    app = new_app("kb-qa", __version__, Path(__file__).parent / "static", _rules(kb))
    turn, uploading, tasks = asyncio.Semaphore(_AT_ONCE), asyncio.Lock(), set[asyncio.Task[Answer]]()

    def start(body: Question, request: Request, events: "asyncio.Queue[tuple[str, Any]]") -> "asyncio.Task[Answer]":
        async def work() -> Answer:
            async with turn:
                return await kb.ask(
                    body.question, body.follow_up, request.state.caller, lambda *event: events.put_nowait(event)
                )

        if len(tasks) >= _MAX_WAITING:
            raise HTTPException(429, f"{_MAX_WAITING} questions are waiting already", {"Retry-After": "10"})
        tasks.add(task := asyncio.create_task(work()))
        task.add_done_callback(tasks.discard)
        return task

    def evidence_of(answer_id: str, number: int) -> tuple[Evidence, str]:
        item = next((item for item in kb.store.answer(answer_id).evidence if item.id == number), None)
        if item is None:
            raise NotFoundError(f"this answer has no source {number}")
        return item, kb.current_text(item.url, item.sha256)

    @app.post("/api/ask")
    async def ask(body: Question, request: Request) -> dict[str, Any]:
        """A cited, checked answer, or a refusal."""
        return (await start(body, request, asyncio.Queue())).public()

    @app.post("/api/ask/stream", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
    async def stream(body: Question, request: Request) -> Response:
        """Server-sent events: each `stage`, each `sentence` once it has been checked, then `answer` or `error`."""
        events: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        task = start(body, request, events)
        task.add_done_callback(lambda _: events.put_nowait(("", None)))

        async def follow() -> AsyncIterator[tuple[int, str, Any]]:
            while (event := await events.get())[0]:
                yield 0, *event
            try:
                answer = task.result()
            except UsageError as error:
                yield 0, "error", {"detail": str(error)}
                return
            for claim in (claim for claim in answer.claims if claim.supported):
                yield 0, "sentence", claim.model_dump()
            yield 0, "answer", answer.public()

        return event_stream(follow())

    @app.get("/api/search")
    def search(q: str, top: Annotated[int, Query(ge=1, le=50)] = 5) -> list[dict[str, Any]]:
        """The passages that match best."""
        return kb.search(q, top, [])

    @app.get("/api/answers/{answer_id}/sources/{number}")
    def source(answer_id: str, number: int) -> Excerpt:
        """A quote, with the text around it."""
        item, text = evidence_of(answer_id, number)
        return excerpt(text, item.quote)

    @app.get("/api/answers/{answer_id}/sources/{number}/page", response_class=Response)
    def picture(answer_id: str, number: int) -> Response:
        """The cited page as a PNG, with the region highlighted."""
        item, _ = evidence_of(answer_id, number)
        if item.page is None:
            raise NotFoundError("this source has no pages")
        return Response(page_png(Path(source_of(item.url)), item.page, item.box), media_type="image/png")

    @app.post("/api/answers/{answer_id}/feedback")
    def rate(answer_id: str, body: Feedback) -> dict[str, bool]:
        """Say whether an answer helped. `kb-qa feedback` lists these."""
        kb.store.rate(answer_id, body.helpful, printable(body.comment))
        return {"recorded": True}

    @app.get("/api/documents")
    def documents() -> list[dict[str, Any]]:
        """Every file, with what went wrong in reading it."""
        return kb.documents()

    @app.post("/api/documents", status_code=201)
    async def upload(name: str, request: Request, replace: bool = False) -> dict[str, Any]:
        """The request's body is the file. An upload of the same name is overwritten only with `replace`."""
        given = Path(re.split(r"[/\\]", printable(name))[-1])
        if given.suffix.lower() not in known_suffixes():
            raise UsageError(f"the name must end in one of {', '.join(known_suffixes())}")
        path, data = (
            kb.settings.kb_home.resolve() / "uploads" / f"{slug(given.stem)}{given.suffix.lower()}",
            await request.body(),
        )
        async with uploading:
            earlier = await asyncio.to_thread(path.read_bytes) if path.exists() else None
            if earlier not in (None, data) and not replace:
                raise HTTPException(409, f"{path.name} was uploaded before; send replace=true to overwrite it")
            await asyncio.to_thread(write_atomically, path, data)
            report = await kb.ingest([path.parent])
            lost = [item for item in report.unread if item.url == path.as_uri() and item.reason != "partly_read"]
            if lost:  # a file that cannot be read must not cost the one that it would have replaced
                await asyncio.to_thread(lambda: path.unlink() if earlier is None else write_atomically(path, earlier))
                await kb.ingest([path.parent])
                raise UsageError(f"{given.name} could not be read ({lost[0].reason}: {lost[0].detail})")
        return {"source": str(path), **asdict(report)}

    return app
