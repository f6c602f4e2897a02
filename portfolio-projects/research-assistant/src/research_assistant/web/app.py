"""Put the app together."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.gate import Caller, Rules
from evidencekit.hosting.server import new_app
from evidencekit.hosting.terminal import err
from research_assistant import __version__
from research_assistant.ambient_service import AmbientService
from research_assistant.service import ResearchService
from research_assistant.web.run_routes import run_routes
from research_assistant.web.watch_routes import watch_routes
from research_assistant.web.workers import Workers


def build_app(service: ResearchService, readable: list[str], *, daemon: bool = False) -> FastAPI:
    settings, ambient = service.settings, AmbientService(service)
    workers = Workers(service)
    token = settings.server_token.get_secret_value() if settings.server_token else ""
    if daemon and ambient.status()["running"]:
        raise UsageError("a daemon is already running in this RESEARCH_HOME; leave out --daemon")

    def identify(secret: str) -> Caller | None:
        known = not token or secrets.compare_digest(secret.encode(), token.encode())
        return Caller("operator", settings.requests_per_minute) if known else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = asyncio.Event()
        resident = [asyncio.create_task(ambient.daemon(err).run(stop))] if daemon else []
        yield
        stop.set()
        await asyncio.gather(workers.stop(), *resident)
        await ambient.close()

    app = new_app(
        "research-assistant", __version__, Path(__file__).parent / "static", Rules(identify, "research_key"), lifespan
    )
    app.include_router(run_routes(service, workers, readable), prefix="/api")
    app.include_router(watch_routes(ambient, readable), prefix="/api")
    return app
