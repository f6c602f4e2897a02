"""Routes for watches and the inbox. A watch's name is a query parameter, since it may hold any character."""

from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from lxml.builder import ElementMaker
from lxml.etree import tostring

from evidencekit.core.clock import stamp
from research_assistant.ambient.model import Channel, Shift, WatchSpec
from research_assistant.ambient_service import AmbientService
from research_assistant.reliability.publisher import shown
from research_assistant.report.html import to_html

_ATOM = ElementMaker(namespace="http://www.w3.org/2005/Atom", nsmap={None: "http://www.w3.org/2005/Atom"})


def watch_routes(ambient: AmbientService, readable: list[str]) -> APIRouter:
    router = APIRouter(tags=["watches"])

    @router.get("/watches")
    def watches() -> list[dict[str, Any]]:
        """Every watch, with its health."""
        return [ambient.describe(watch) for watch in ambient.store.all()]

    @router.post("/watches", status_code=201)
    def add(spec: WatchSpec) -> dict[str, Any]:
        """Add a watch."""
        return ambient.describe(ambient.add(readable, **spec.model_dump()))

    @router.put("/watches")
    def edit(spec: WatchSpec) -> dict[str, Any]:
        """Change the watch of this name."""
        fields = spec.model_dump(exclude_unset=True)
        if spec.action == shown(ambient.store.get(spec.name).spec.action):  # a webhook comes back as it was shown
            fields.pop("action", None)
        return ambient.describe(ambient.edit(spec.name, readable, **fields))

    @router.delete("/watches")
    def remove(name: str) -> dict[str, str]:
        """Remove a watch. Its messages and reports stay."""
        ambient.store.remove(name)
        return {"removed": name}

    @router.post("/watches/pause")
    def pause(name: str, paused: bool = True) -> dict[str, Any]:
        """Pause a watch, or let it go on."""
        ambient.store.pause(name, paused)
        return ambient.describe(ambient.store.get(name))

    @router.post("/watches/check")
    async def check(name: str | None = None) -> list[Shift]:
        """Run a shift now, for one watch or for all."""
        return await ambient.check(name)

    @router.get("/watches/shifts")
    def shifts(name: str) -> list[dict[str, Any]]:
        """A watch's last 100 shifts, the newest first, with their changes."""
        return [
            {**vars(shift), "html": to_html(shift.brief)}
            for shift in ambient.store.shifts([ambient.store.get(name).id])
        ]

    @router.get("/watches/report")
    def report(name: str) -> dict[str, str]:
        """The living report of a watch's topic."""
        text = ambient.living_report(name)
        return {"markdown": text, "html": to_html(text)}

    @router.get("/inbox")
    def inbox(channel: Channel | None = None, unread: bool = False) -> list[dict[str, Any]]:
        """The latest 500 messages, oldest first."""
        return [{**message, "html": to_html(message["body"])} for message in ambient.messages(channel, unread)[-500:]]

    @router.post("/inbox/read")
    def mark_read(id: int | None = None) -> dict[str, int]:
        """Mark one message as read, or all."""
        return {"read": ambient.inbox.mark_read(None if id is None else [id])}

    @router.post("/inbox/{number}/{decision}")
    async def decide(number: int, decision: Literal["approve", "reject"]) -> dict[str, Any]:
        """Decide an approval or a proposal."""
        return await ambient.decide(number, decision == "approve")

    @router.get("/inbox.atom", response_class=Response)
    def feed() -> Response:
        """The latest 100 messages as an Atom feed."""
        entries = [
            _ATOM.entry(
                _ATOM.id(f"urn:research-assistant:inbox:{message['at']}:{message['id']}"),
                _ATOM.title(message["title"]),
                _ATOM.updated(message["at"]),
                _ATOM.category(term=message["channel"]),
                _ATOM.content(to_html(message["body"]), type="html"),
            )
            for message in reversed(ambient.messages()[-100:])
        ]
        head = [_ATOM.id("urn:research-assistant:inbox"), _ATOM.title("Inbox"), _ATOM.updated(stamp(ambient.clock()))]
        document = _ATOM.feed(*head, _ATOM.author(_ATOM.name("research-assistant")), *entries)
        return Response(tostring(document, encoding="utf-8", xml_declaration=True), media_type="application/atom+xml")

    @router.get("/usage")
    def usage() -> list[dict[str, Any]]:
        """Tokens and interruptions on each of the last 14 days."""
        return ambient.daily_usage()

    @router.get("/status")
    def status() -> dict[str, Any]:
        """The daemon's health."""
        return ambient.status()

    return router
