"""A route is given its caller's space, and nothing else. The parameter's type says which role it takes."""

from typing import Annotated, Any

from fastapi import Depends, Request

from evidencekit.hosting.access import Member, Viewer
from research_assistant.domain.watch import Watch
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant.services.spaces import Space, Spaces


def using(spaces: Spaces) -> Any:
    """Return the dependency under which the routes are included."""

    async def attach(request: Request) -> None:
        request.state.spaces = spaces

    return Depends(attach)


async def _spaces(request: Request) -> Spaces:
    spaces: Spaces = request.state.spaces
    return spaces


AllSpaces = Annotated[Spaces, Depends(_spaces)]


def _to_view(user: Viewer, spaces: AllSpaces) -> Space:
    return spaces.of(user)


def _to_work_in(user: Member, spaces: AllSpaces) -> Space:
    return spaces.of(user)


def _holding_run(run_id: str, user: Viewer, spaces: AllSpaces) -> ResearchService:
    return spaces.to_read_run(user, run_id)


def _holding_watch(name: str, user: Viewer, spaces: AllSpaces, owner: str = "") -> tuple[AmbientService, Watch]:
    return spaces.to_read_watch(user, name, owner)


Viewing = Annotated[Space, Depends(_to_view)]
Working = Annotated[Space, Depends(_to_work_in)]
# These two may be someone else's, who has shared the one thing that the address names.
HoldingRun = Annotated[ResearchService, Depends(_holding_run)]
HoldingWatch = Annotated[tuple[AmbientService, Watch], Depends(_holding_watch)]
