"""Routes for setting a watch up, and for looking back on it."""

import asyncio
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from research_assistant.ambient.setup.importing import read_watches
from research_assistant.domain.watch import Kind, Opinion
from research_assistant.services.keeping import keep, watches_of
from research_assistant.services.watch_review import WatchReview
from research_assistant.services.watch_setup import WatchSetup
from research_assistant.web.access import HoldingWatch, Viewing, Working

IMPORT_PATH = "/api/watches/import"


class Draft(BaseModel):
    """As much of a watch as it takes to look at its source."""

    target: str = Field(max_length=4000)
    kind: Kind = "auto"
    selector: str = Field(default="", max_length=500)
    browser: bool = False
    when: str = Field(default="", max_length=500)


router = APIRouter(tags=["watches"])  # a route's docstring is its description in /openapi.json


@router.post("/watches/preview")
async def preview(draft: Draft, space: Working) -> dict[str, Any]:
    """What a watch would compare and follow, and the feeds that its page offers. Nothing is stored."""
    return await WatchSetup(space.ambient, space.readable).preview(**draft.model_dump())


@router.post("/watches/picture")
async def picture(draft: Draft, space: Working) -> dict[str, Any]:
    """A page as a PNG in base64, with the box and the selector of each part."""
    return await WatchSetup(space.ambient, space.readable).picture(**draft.model_dump())


@router.post("/watches/import")
async def import_watches(request: Request, space: Working) -> dict[str, Any]:
    """Add the watches in the body: OPML, changedetection.io's backup, or urlwatch's urls.yaml."""
    watches = await asyncio.to_thread(read_watches, await request.body())
    return asdict(await asyncio.to_thread(WatchSetup(space.ambient, space.readable).add_all, watches))


@router.get("/watches/kept")
def kept(run: str, space: Viewing) -> dict[str, Any]:
    """The watches that keep a run's report up to date, and the run that wrote its latest version."""
    ambient = space.ambient
    watches = [ambient.describe(watch) for watch in watches_of(ambient, run)]
    return {"latest": ambient.kept.latest(run) or run, "watches": watches}


@router.post("/watches/kept")
async def keep_report(run: str, space: Working, every: str = "1d") -> dict[str, Any]:
    """Keep a run's report up to date."""
    watches = await keep(space.ambient, run, every, space.readable)
    return await asyncio.to_thread(kept, watches[0].spec.report, space)


@router.get("/watches/versions")
def versions(holding: HoldingWatch) -> list[dict[str, Any]]:
    """The versions of a watch's source that are kept, the oldest first."""
    ambient, watch = holding
    return WatchReview(ambient).versions(watch.spec.name)


@router.get("/watches/diff")
def diff(
    holding: HoldingWatch, space: Viewing, old: int | None = None, new: int | None = None, whole: bool = False
) -> dict[str, Any]:
    """Two versions side by side: by default the last two."""
    ambient, watch = holding
    return WatchReview(ambient, space.readable).compared(watch.spec.name, old, new, whole=whole)


@router.get("/watches/values")
def values(holding: HoldingWatch) -> list[dict[str, Any]]:
    """The values that a watch follows, over time."""
    ambient, watch = holding
    return WatchReview(ambient).values(watch.spec.name)


@router.get("/watches/feedback")
def corrections(name: str, space: Viewing) -> list[dict[str, Any]]:
    """The opinions that a watch has been given."""
    return WatchReview(space.ambient).corrections(name)


@router.post("/watches/feedback")
def correct_shift(
    name: str, shift: int, space: Working, opinion: Opinion | None = None, change: int | None = None
) -> dict[str, Any]:
    """Give an opinion of a shift, or of one of its changes. With no opinion, take it back."""
    return WatchReview(space.ambient).correct_shift(name, shift, opinion, change)


@router.post("/inbox/feedback")
def correct_item(id: int, space: Working, opinion: Opinion | None = None) -> dict[str, Any]:
    """Give an opinion of an inbox item. With no opinion, take it back."""
    return WatchReview(space.ambient).correct_item(id, opinion)
