"""Routes for watches and the inbox. A watch's name is a query parameter, since it may hold any character."""

from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from lxml.builder import ElementMaker
from lxml.etree import tostring

from evidencekit.core.clock import stamp
from evidencekit.hosting.access import Viewer
from research_assistant.domain.places import shown
from research_assistant.domain.report import Section
from research_assistant.domain.watch import Channel, Message, Shift, WatchSpec
from research_assistant.report.export import blocks_or_imported
from research_assistant.report.formats.html import blocks_html, report_html
from research_assistant.report.formats.markdown import report_markdown
from research_assistant.web.access import HoldingWatch, Viewing, Working

_ATOM = ElementMaker(namespace="http://www.w3.org/2005/Atom", nsmap={None: "http://www.w3.org/2005/Atom"})
_LISTED_MESSAGES = 500
_FEED_ENTRIES = 100


router = APIRouter(tags=["watches"])  # a route's docstring is its description in /openapi.json


@router.get("/watches")
def watches(space: Viewing) -> list[dict[str, Any]]:
    """Your watches, with their health."""
    return [space.ambient.describe(watch) for watch in space.ambient.watches()]


@router.post("/watches", status_code=201)
def add(spec: WatchSpec, space: Working) -> dict[str, Any]:
    """Add a watch."""
    return space.ambient.describe(space.ambient.add(space.readable, **spec.model_dump()))


@router.put("/watches")
def edit(spec: WatchSpec, space: Working) -> dict[str, Any]:
    """Change the watch of this name."""
    ambient = space.ambient
    fields = spec.model_dump(exclude_unset=True)
    stored = ambient.watch(spec.name).spec
    if spec.action == shown(stored.action):  # a webhook comes back as it was shown, without its secret
        fields.pop("action", None)
    return ambient.describe(ambient.edit(spec.name, space.readable, **fields))


@router.delete("/watches")
def remove(name: str, space: Working) -> dict[str, str]:
    """Remove a watch. Its messages and reports stay."""
    space.ambient.remove(name)
    return {"removed": name}


@router.post("/watches/pause")
def pause(name: str, space: Working, paused: bool = True) -> dict[str, Any]:
    """Pause a watch, or let it go on."""
    return space.ambient.describe(space.ambient.pause(name, paused))


@router.post("/watches/check", response_model_exclude={"__all__": {"blocks"}})
async def check(space: Working, name: str | None = None) -> list[Shift]:
    """Run a shift now, for one watch or for all."""
    return await space.ambient.check(name)


@router.get("/watches/one")
def one(holding: HoldingWatch) -> dict[str, Any]:
    """One watch: yours, or one that `owner` has shared with you."""
    ambient, watch = holding
    return ambient.describe(watch)


@router.get("/watches/shifts")
def shifts(holding: HoldingWatch) -> list[dict[str, Any]]:
    """A watch's last 100 shifts, the newest first, with their changes."""
    ambient, watch = holding
    return [{**shift.public(), "html": _brief_html(shift)} for shift in ambient.past_shifts(watch.spec.name)]


@router.get("/watches/report")
def report(holding: HoldingWatch, user: Viewer) -> dict[str, str]:
    """The living report of a watch's topic. A shared watch's leaves out its owner's other watches."""
    ambient, watch = holding
    living = ambient.topic_report(watch.spec.name, alone=ambient.research.user.id != user.id)
    return {"markdown": report_markdown(living), "html": report_html(living)}


@router.get("/usage")
def usage(space: Viewing) -> list[dict[str, Any]]:
    """Your tokens and interruptions on each of the last 14 days."""
    return space.ambient.daily_usage()


@router.get("/status")
def status(space: Viewing) -> dict[str, Any]:
    """The daemon's health."""
    return space.ambient.status()


@router.get("/inbox")
def inbox(space: Viewing, channel: Channel | None = None, unread: bool = False) -> list[dict[str, Any]]:
    """The latest 500 messages, oldest first."""
    latest = space.ambient.read_inbox(channel, unread)[-_LISTED_MESSAGES:]
    described = space.ambient.described(latest)
    for fields, message in zip(described, latest, strict=True):
        fields |= {"html": _body_html(message), "tells_of_a_change": _tells_of_a_change(message)}
    return described


@router.post("/inbox/read")
def mark_read(space: Working, id: int | None = None) -> dict[str, int]:
    """Mark one message as read, or all."""
    return {"read": space.ambient.mark_read(None if id is None else [id])}


@router.post("/inbox/{number}/{decision}")
async def decide(number: int, decision: Literal["approve", "reject"], space: Working) -> dict[str, Any]:
    """Decide an approval or a proposal."""
    return await space.ambient.decide(number, decision == "approve")


@router.get("/inbox.atom", response_class=Response)
def feed(space: Viewing) -> Response:
    """The latest 100 messages as an Atom feed."""
    latest = space.ambient.read_inbox()[-_FEED_ENTRIES:]
    return Response(_atom_feed(latest, stamp(space.ambient.clock())), media_type="application/atom+xml")


def _tells_of_a_change(message: Message) -> bool:
    """A first look has no sections: it only lists what the source says."""
    is_news = message.channel in ("notify", "digest") and bool(message.watch and message.run_id)
    return is_news and any(isinstance(block, Section) for block in message.blocks or [])


def _brief_html(shift: Shift) -> str:
    return blocks_html(blocks_or_imported(shift.blocks, shift.brief))


def _body_html(message: Message) -> str:
    return blocks_html(blocks_or_imported(message.blocks, message.body))


def _atom_feed(messages: list[Message], now: str) -> bytes:
    feed = _ATOM.feed(
        _ATOM.id("urn:research-assistant:inbox"),
        _ATOM.title("Inbox"),
        _ATOM.updated(now),
        _ATOM.author(_ATOM.name("research-assistant")),
    )
    for message in reversed(messages):
        entry = _ATOM.entry(
            _ATOM.id(f"urn:research-assistant:inbox:{message.at}:{message.id}"),
            _ATOM.title(message.title),
            _ATOM.updated(message.at),
            _ATOM.category(term=message.channel),
            _ATOM.content(_body_html(message), type="html"),
        )
        feed.append(entry)
    return tostring(feed, encoding="utf-8", xml_declaration=True)
