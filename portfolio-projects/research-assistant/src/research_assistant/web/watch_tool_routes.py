"""Routes for setting a watch up, and for looking back on it."""

import asyncio
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from research_assistant.ambient.setup.importing import read_watches
from research_assistant.domain.watch import Kind, Opinion
from research_assistant.services.ambient import AmbientService
from research_assistant.services.keeping import keep, watches_of
from research_assistant.services.watch_review import WatchReview
from research_assistant.services.watch_setup import WatchSetup

IMPORT_PATH = "/api/watches/import"


class Draft(BaseModel):
    """As much of a watch as it takes to look at its source."""

    target: str = Field(max_length=4000)
    kind: Kind = "auto"
    selector: str = Field(default="", max_length=500)
    browser: bool = False
    when: str = Field(default="", max_length=500)


def watch_tool_routes(ambient: AmbientService, readable: list[str]) -> APIRouter:
    """Return the routes. A route's docstring is its description in /openapi.json."""
    router = APIRouter(tags=["watches"])
    _add_setup(router, WatchSetup(ambient, readable))
    _add_keeping(router, ambient, readable)
    _add_review(router, WatchReview(ambient, readable))
    return router


def _add_setup(router: APIRouter, setup: WatchSetup) -> None:
    @router.post("/watches/preview")
    async def preview(draft: Draft) -> dict[str, Any]:
        """What a watch would compare and follow, and the feeds that its page offers. Nothing is stored."""
        return await setup.preview(**draft.model_dump())

    @router.post("/watches/picture")
    async def picture(draft: Draft) -> dict[str, Any]:
        """A page as a PNG in base64, with the box and the selector of each part."""
        return await setup.picture(**draft.model_dump())

    @router.post("/watches/import")
    async def import_watches(request: Request) -> dict[str, Any]:
        """Add the watches in the body: OPML, changedetection.io's backup, or urlwatch's urls.yaml."""
        watches = await asyncio.to_thread(read_watches, await request.body())
        return asdict(await asyncio.to_thread(setup.add_all, watches))


def _add_keeping(router: APIRouter, ambient: AmbientService, readable: list[str]) -> None:
    @router.get("/watches/kept")
    def kept(run: str) -> dict[str, Any]:
        """The watches that keep a run's report up to date, and the run that wrote its latest version."""
        watches = [ambient.describe(watch) for watch in watches_of(ambient, run)]
        return {"latest": ambient.kept.latest(run) or run, "watches": watches}

    @router.post("/watches/kept")
    async def keep_report(run: str, every: str = "1d") -> dict[str, Any]:
        """Keep a run's report up to date."""
        watches = await keep(ambient, run, every, readable)
        return await asyncio.to_thread(kept, watches[0].spec.report)


def _add_review(router: APIRouter, review: WatchReview) -> None:
    @router.get("/watches/versions")
    def versions(name: str) -> list[dict[str, Any]]:
        """The versions of a watch's source that are kept, the oldest first."""
        return review.versions(name)

    @router.get("/watches/diff")
    def diff(name: str, old: int | None = None, new: int | None = None, whole: bool = False) -> dict[str, Any]:
        """Two versions side by side: by default the last two."""
        return review.compared(name, old, new, whole=whole)

    @router.get("/watches/values")
    def values(name: str) -> list[dict[str, Any]]:
        """The values that a watch follows, over time."""
        return review.values(name)

    @router.get("/watches/feedback")
    def corrections(name: str) -> list[dict[str, Any]]:
        """The opinions that a watch has been given."""
        return review.corrections(name)

    @router.post("/watches/feedback")
    def correct_shift(
        name: str, shift: int, opinion: Opinion | None = None, change: int | None = None
    ) -> dict[str, Any]:
        """Give an opinion of a shift, or of one of its changes. With no opinion, take it back."""
        return review.correct_shift(name, shift, opinion, change)

    @router.post("/inbox/feedback")
    def correct_item(id: int, opinion: Opinion | None = None) -> dict[str, Any]:
        """Give an opinion of an inbox item. With no opinion, take it back."""
        return review.correct_item(id, opinion)
