"""The HTTP API, and the page that uses it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from evidencekit.core.excerpt import Excerpt, excerpt
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.documents.pictures import page_png
from evidencekit.documents.reader import MAX_FILE_BYTES
from evidencekit.hosting.gate import Caller, Rules
from evidencekit.hosting.server import EVENT_STREAM, event_stream, new_app
from kb_qa import __version__
from kb_qa.following import Follower
from kb_qa.records import Answer, Scope, source_of
from kb_qa.service import KnowledgeBase
from kb_qa.streaming import Heard
from kb_qa.web_documents import UPLOAD_ROUTES, add_documents, add_uploads

_AT_ONCE = 4
_MAX_WAITING = 100
_LARGEST_BODY = 2**20  # bytes, of any request but an upload


class Question(BaseModel):
    """What to ask, and perhaps the id of the answer that it follows."""

    question: str
    follow_up: str | None = None
    scope: Scope | None = None


class Feedback(BaseModel):
    """Whether an answer helped."""

    helpful: bool
    comment: str = Field(default="", max_length=2000)


def _rules(kb: KnowledgeBase) -> Rules:
    def identify(secret: str) -> Caller | None:
        known = kb.keys.identify(secret)
        return Caller(*known) if known else None

    def largest_body(path: str) -> int:
        return MAX_FILE_BYTES if path in UPLOAD_ROUTES else _LARGEST_BODY

    return Rules(identify, "kb_key", largest_body)


class _Asking:
    """The questions under way. Only so many are answered at once, and the others wait their turn."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._turn = asyncio.Semaphore(_AT_ONCE)
        self._tasks: set[asyncio.Task[Answer]] = set()

    def start(self, body: Question, caller: str, heard: Heard | None) -> asyncio.Task[Answer]:
        if len(self._tasks) >= _MAX_WAITING:
            raise HTTPException(429, f"{_MAX_WAITING} questions are waiting already", {"Retry-After": "10"})
        task = asyncio.create_task(self._answer(body, caller, heard))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _answer(self, body: Question, caller: str, heard: Heard | None) -> Answer:
        async with self._turn:
            return await self._kb.ask(body.question, body.follow_up, caller, heard, body.scope)


def build_app(kb: KnowledgeBase) -> FastAPI:
    """Return the web app. A route's docstring is its description in /openapi.json."""
    follower = Follower(kb)

    @asynccontextmanager
    async def following(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(follower.run())
        yield
        task.cancel()

    app = new_app("kb-qa", __version__, Path(__file__).parent / "static", _rules(kb), following)
    _add_questions(app, kb)
    _add_answers(app, kb)
    _add_conversations(app, kb)
    add_documents(app, kb, follower)
    add_uploads(app, kb)
    return app


def _add_questions(app: FastAPI, kb: KnowledgeBase) -> None:
    asking = _Asking(kb)

    @app.post("/api/ask")
    async def ask(body: Question, request: Request) -> dict[str, Any]:
        """A cited, checked answer, or a refusal."""
        answer = await asking.start(body, request.state.caller, None)
        return answer.public()

    @app.post("/api/ask/stream", response_class=Response, responses=EVENT_STREAM)
    async def stream(body: Question, request: Request) -> Response:
        """Server-sent events: each `stage`, each `sentence` once it has been checked, then `answer` or `error`.

        `restart` takes back the sentences so far. Hanging up stops the answer.
        """
        stages: asyncio.Queue[tuple[str, Any] | None] = asyncio.Queue()
        task = asking.start(body, request.state.caller, lambda kind, data: stages.put_nowait((kind, data)))
        task.add_done_callback(lambda _: stages.put_nowait(None))
        return event_stream(_follow(task, stages))

    @app.get("/api/search")
    def search(q: str, top: Annotated[int, Query(ge=1, le=50)] = 5, collection: str = "") -> list[dict[str, Any]]:
        """The passages that match best."""
        return kb.search(q, top, [], Scope(collection=collection))


async def _follow(
    task: asyncio.Task[Answer], stages: asyncio.Queue[tuple[str, Any] | None]
) -> AsyncIterator[tuple[int, str, Any]]:
    try:
        while stage := await stages.get():
            kind, data = stage
            yield 0, kind, data
        yield 0, "answer", task.result().public()
    except UsageError as error:
        yield 0, "error", {"detail": str(error)}
    finally:
        task.cancel()


def _add_answers(app: FastAPI, kb: KnowledgeBase) -> None:
    @app.get("/api/answers/{answer_id}/sources/{number}")
    def source(answer_id: str, number: int) -> Excerpt:
        """A quote, with the text around it."""
        item, text = kb.cited(answer_id, number)
        return excerpt(text, item.quote, item.occurrence)

    @app.get("/api/answers/{answer_id}/sources/{number}/page", response_class=Response)
    def picture(answer_id: str, number: int) -> Response:
        """The cited page as a PNG, with the region highlighted."""
        item, _ = kb.cited(answer_id, number)
        if item.page is None:
            raise NotFoundError("this source has no pages")
        return Response(page_png(Path(source_of(item.url)), item.page, item.box), media_type="image/png")

    @app.post("/api/answers/{answer_id}/feedback")
    def rate(answer_id: str, body: Feedback) -> dict[str, bool]:
        """Say whether an answer helped. `kb-qa feedback` lists these."""
        kb.rate(answer_id, body.helpful, body.comment)
        return {"recorded": True}


def _add_conversations(app: FastAPI, kb: KnowledgeBase) -> None:
    def callers(request: Request) -> list[str]:
        """A key sees its own conversations. With no keys, the page also has those of the command line."""
        caller: str = request.state.caller
        return [caller, ""] if caller == "local" else [caller]

    @app.get("/api/conversations")
    def conversations(
        request: Request,
        q: str = "",
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[dict[str, Any]]:
        """Your conversations, the latest first. With `q`, those that have it in a question."""
        return kb.store.conversations(callers(request), q, limit, offset)

    @app.get("/api/conversations/{conversation_id}")
    def conversation(conversation_id: str, request: Request) -> list[dict[str, Any]]:
        """A conversation's answers, in order."""
        return [answer.public() for answer in kb.store.conversation(conversation_id, callers(request))]

    @app.delete("/api/conversations/{conversation_id}")
    def delete(conversation_id: str, request: Request) -> dict[str, bool]:
        """Delete a conversation."""
        kb.store.delete_conversation(conversation_id, callers(request))
        return {"deleted": True}
