"""Put the app together."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from evidencekit.core.outcomes import UsageError
from evidencekit.core.settings import revealed
from evidencekit.hosting.gate import Caller, Rules
from evidencekit.hosting.server import new_app
from evidencekit.hosting.terminal import err
from research_assistant import __version__
from research_assistant.config import Settings
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant.web.audit_routes import LARGEST_UPLOAD, UPLOAD_PATH, audit_routes
from research_assistant.web.run_routes import run_routes
from research_assistant.web.watch_routes import watch_routes
from research_assistant.web.watch_tool_routes import IMPORT_PATH, watch_tool_routes
from research_assistant.web.workers import Workers

_LARGEST_BODY = 2**20  # bytes, of any request but an upload


def build_app(service: ResearchService, readable: list[str], *, daemon: bool = False) -> FastAPI:
    """Return the web app. Its callers may read the `readable` folders; with `daemon`, it runs the resident loop too."""
    ambient = AmbientService(service)
    workers = Workers(service)
    if daemon and ambient.status()["running"]:
        raise UsageError("a daemon is already running in this RESEARCH_HOME; leave out --daemon")

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = asyncio.Event()
        resident = [asyncio.create_task(ambient.daemon(err).run(stop))] if daemon else []
        yield
        stop.set()
        await asyncio.gather(workers.stop(), *resident)
        await ambient.close()

    static = Path(__file__).parent / "static"
    app = new_app("research-assistant", __version__, static, _gate_rules(service.settings), lifespan)
    app.include_router(run_routes(service, workers, readable), prefix="/api")
    app.include_router(audit_routes(service, readable), prefix="/api")
    app.include_router(watch_routes(ambient, readable), prefix="/api")
    app.include_router(watch_tool_routes(ambient, readable), prefix="/api")
    return app


def _gate_rules(settings: Settings) -> Rules:
    token = revealed(settings.server_token)

    def identify(secret: str) -> Caller | None:
        if token and not secrets.compare_digest(secret.encode(), token.encode()):
            return None
        return Caller("operator", settings.requests_per_minute)

    def largest_body(path: str) -> int:
        return LARGEST_UPLOAD if path in (UPLOAD_PATH, IMPORT_PATH) else _LARGEST_BODY

    return Rules(identify, "research_key", largest_body)
