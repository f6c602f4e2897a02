"""Released routers, from before accounts. All of their callers are the operator."""

from fastapi import APIRouter, Depends, HTTPException, Request

from evidencekit.team.roles import THE_OPERATOR
from research_assistant.services import workers
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant.services.spaces import Spaces
from research_assistant.web.access import using
from research_assistant.web.run_routes import router as _runs
from research_assistant.web.watch_routes import router as _watches


class Workers(workers.Workers):
    """Answers 429 when too many runs wait, in an app that has no handler of ours."""

    def _too_many(self, message: str) -> Exception:
        return HTTPException(429, message, {"Retry-After": "30"})


def run_routes(service: ResearchService, workers: Workers, readable: list[str]) -> APIRouter:
    """Return the routes for research."""
    spaces = Spaces(service, readable)
    spaces.operators.workers = workers
    return _for_the_operator(_runs, spaces)


def watch_routes(ambient: AmbientService, readable: list[str]) -> APIRouter:
    """Return the routes for watches and the inbox."""
    spaces = Spaces(ambient.research, readable)
    spaces.operators.ambient = ambient
    return _for_the_operator(_watches, spaces)


def _for_the_operator(routes: APIRouter, spaces: Spaces) -> APIRouter:
    async def as_operator(request: Request) -> None:
        request.state.user = THE_OPERATOR

    router = APIRouter()
    router.include_router(routes, dependencies=[Depends(as_operator), using(spaces)])
    return router
