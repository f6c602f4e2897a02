"""A FastAPI app with the shared rules in front of it, and serving it."""

import json
import mimetypes
import socket
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError

from evidencekit.core.outcomes import NotFoundError, UsageError, storage_problem
from evidencekit.core.text import printable
from evidencekit.hosting.gate import Gate, Rules, is_loopback, refusal
from evidencekit.hosting.terminal import err

# Windows' registry can call these plain text, which a browser refuses to run or apply.
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".html": "text/html",
}
_REFUSALS = (400, 401, 403, 404, 413, 422, 429)
EVENT_STREAM: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}  # for OpenAPI


class Problem(BaseModel):
    """The body of every error."""

    detail: str


def new_app(title: str, version: str, static: Path, rules: Rules, lifespan: Any = None) -> FastAPI:
    """Build an app that serves the page in `static`, stands behind the gate, and names every error."""
    problems: dict[int | str, dict[str, Any]] = {code: {"model": Problem} for code in _REFUSALS}
    # FastAPI's own /docs page loads its scripts from a CDN, so only /openapi.json is served.
    app = FastAPI(title=title, version=version, docs_url=None, redoc_url=None, responses=problems, lifespan=lifespan)
    app.add_middleware(Gate, rules=rules)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=static))
    app.mount("/shared", StaticFiles(directory=Path(__file__).parent / "static"))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(static / "index.html")

    app.exception_handler(UsageError)(_wrong_call)
    app.exception_handler(RequestValidationError)(_wrong_shape)
    app.exception_handler(UnicodeEncodeError)(_broken_text)
    for kind in (OSError, OperationalError, sqlite3.OperationalError):
        app.exception_handler(kind)(_no_storage)
    return app


def _wrong_call(_: Request, error: UsageError) -> Response:
    status = 404 if isinstance(error, NotFoundError) else 400
    return refusal(status, printable(str(error)))


def _wrong_shape(_: Request, error: RequestValidationError) -> Response:
    problems = []
    for item in error.errors():
        place = ".".join(map(str, item["loc"][1:]))
        problems.append(f"{place}: {item['msg']}")
    return refusal(422, printable("; ".join(problems)))


def _broken_text(_: Request, error: UnicodeEncodeError) -> Response:
    return refusal(400, "the request holds text that is not valid Unicode")


def _no_storage(_: Request, error: Exception) -> Response:
    return refusal(507, printable(storage_problem(error) or ""))


def event_stream(events: AsyncIterator[tuple[int, str, Any]]) -> Response:
    """Server-sent events from (id, kind, data). An id of 0 leaves the place to resume from as it was."""

    async def lines() -> AsyncIterator[str]:
        async for number, kind, data in events:
            position = f"id: {number}\n" if number else ""
            yield f"{position}event: {kind}\ndata: {json.dumps(data)}\n\n"

    return StreamingResponse(lines(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def listen(host: str, port: int, needs: str | None) -> socket.socket:
    """Open the server's socket. `needs` says what is missing before it may leave loopback."""
    if needs and not is_loopback(host):
        raise UsageError(f"refusing to listen on {host}: {needs}")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}:{port} ({error}); try another --port") from None


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl-C."""
    host, port = listener.getsockname()[:2]
    if ":" in host:
        host = f"[{host}]"
    err(f"Serving on http://{host}:{port}  (Ctrl-C stops)")
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, limit_concurrency=500, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
