"""What a load balancer and a monitor ask a server, and the record of each request."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evidencekit.core.outcomes import cause_of
from evidencekit.core.tracing import events
from evidencekit.hosting.access import Admin
from evidencekit.hosting.gate import READING_METHODS
from evidencekit.team.team import Team

log = logging.getLogger(__name__)

Gauges = Callable[[], Iterable[Metric]]
_SELF_AUDITED = ("/api/admin/", "/api/shares", "/api/me")
_METHODS = (*READING_METHODS, "POST", "PUT", "PATCH", "DELETE")


def add_operations(app: FastAPI, team: Team, gauges: Gauges) -> None:
    """Add /healthz, /readyz and /metrics. `gauges` reads the product's own figures at each scrape."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Gauges(gauges))
    labels = ["method", "route", "status"]
    timings = Histogram("http_request_duration_seconds", "Time until a response began.", labels, registry=registry)
    app.add_middleware(_Recorder, team=team, timings=timings)
    router = APIRouter(tags=["operations"])

    @router.get("/healthz")
    async def health() -> dict[str, str]:
        """The process is alive. It asks nothing of the database, so an outage restarts no server."""
        return {"status": "alive"}

    @router.get("/readyz")
    def readiness(request: Request) -> dict[str, str]:
        """503 while the database cannot be reached, and once the server has been told to stop."""
        if request.app.state.is_draining:
            raise HTTPException(503, "this server is stopping")
        team.database.revision()
        return {"status": "ready"}

    @router.get("/metrics", response_class=Response)
    def metrics(_: Admin) -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app.include_router(router)


class _Gauges(Collector):
    def __init__(self, read: Gauges) -> None:
        self._read = read

    def collect(self) -> Iterable[Metric]:
        return self._read()


class _Recorder:
    """Times and logs each request by its route. An address itself can hold a question, or a link's secret."""

    def __init__(self, app: ASGIApp, team: Team, timings: Histogram) -> None:
        self._app = app
        self._team = team
        self._timings = timings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.monotonic()
        has_answered = False

        async def recording(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                await self._record(scope, message["status"], time.monotonic() - started)
            await send(message)

        try:
            return await self._app(scope, receive, recording)
        except Exception:
            if not has_answered:
                await self._record(scope, 500, time.monotonic() - started)
            raise

    async def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other").removeprefix("/api")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        user = scope.get("state", {}).get("user")
        self._timings.labels(method, route, status).observe(seconds)
        facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds)}
        events.info("request", extra={**facts, "user": user.name if user else None})
        if user and _is_worth_auditing(scope, status):
            await asyncio.to_thread(self._audit, user.name, f"{method} {scope['path']}", status)

    def _audit(self, actor: str, request: str, status: int) -> None:
        try:
            if self._team.users.exist():
                self._team.audit.note(actor, "refused" if status == 403 else "request", request)
        except Exception as error:  # a boundary: the change has been made, so its caller must hear of it
            log.warning("the audit log could not be written (%s)", cause_of(error))


def _is_worth_auditing(scope: Scope, status: int) -> bool:
    is_a_change = scope["method"] not in READING_METHODS and status < 400
    return status == 403 or (is_a_change and not scope["path"].startswith(_SELF_AUDITED))
