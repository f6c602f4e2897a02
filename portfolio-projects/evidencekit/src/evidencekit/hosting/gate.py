"""Every request passes here first: Host, Origin, credentials, rate and size."""

import asyncio
import base64
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evidencekit.net.addresses import literal_address

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_STRANGERS_PER_MINUTE = 60  # shared by all who give no valid key
_MOST_JSON_CONTAINERS = 500


def is_loopback(host: str) -> bool:
    """Say whether a host is this machine."""
    address = literal_address(host)
    return host == "localhost" or (address is not None and address.is_loopback)


@dataclass(frozen=True)
class Caller:
    """Who is asking, and how often they may."""

    name: str
    per_minute: int


@dataclass
class Rules:
    """How one server knows its callers, and what it takes from them."""

    identify: Callable[[str], Caller | None]  # from a secret, which is "" where none was given
    cookie: str
    max_bytes: Callable[[str], int] = lambda path: 2**20
    _buckets: dict[str, tuple[float, float]] = field(default_factory=dict)

    def wait_for(self, caller: Caller) -> int:
        """Return the seconds until this caller may ask again, or 0 to go ahead. It is a token bucket."""
        now = time.monotonic()
        per_second = caller.per_minute / 60
        left, then = self._buckets.get(caller.name, (caller.per_minute, now))
        left = min(caller.per_minute, left + (now - then) * per_second)
        if left >= 1:
            self._buckets[caller.name] = (left - 1, now)
            return 0
        self._buckets[caller.name] = (left, now)
        return math.ceil((1 - left) / per_second)


def refusal(status: int, detail: str, **headers: str) -> Response:
    """Build an error response. An underscore in a header's name stands for a hyphen."""
    return JSONResponse({"detail": detail}, status, {name.replace("_", "-"): value for name, value in headers.items()})


def _secret(request: Request, cookie: str) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":  # what feed readers can send
        with suppress(ValueError):
            return base64.b64decode(value).decode().partition(":")[2]
    return value or request.headers.get("x-api-key") or unquote(request.cookies.get(cookie, ""))


def _hostname(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(request: Request) -> bool:
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return True
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host", "")


class Gate:
    """ASGI middleware that refuses a request before the app sees it, and adds the security headers."""

    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app = app
        self._rules = rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle one connection."""
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        body = await self._refuse(request) or await self._body(request)
        if isinstance(body, Response):
            return await body(scope, receive, secured)
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, replay, secured)

    async def _refuse(self, request: Request) -> Response | None:
        path = request.scope["path"]
        anonymous = await asyncio.to_thread(self._rules.identify, "")
        # With no secret to tell callers apart, another site could reach us by pointing its own name at loopback.
        if anonymous and not is_loopback(_hostname(request.headers.get("host", ""))):
            return refusal(403, "this server answers only to localhost")
        if path == "/" or path.startswith(("/static/", "/shared/")):
            return None
        if _is_from_another_site(request):
            return refusal(403, "requests from other sites are refused")
        caller = anonymous or await asyncio.to_thread(self._rules.identify, _secret(request, self._rules.cookie))
        if wait := self._rules.wait_for(caller or Caller("unknown", _STRANGERS_PER_MINUTE)):
            return refusal(429, f"too many requests; try again in {wait} s", Retry_After=str(wait))
        if caller is None:
            scheme = "Basic" if path.endswith(".atom") else "Bearer"
            return refusal(401, "send the key as Authorization: Bearer KEY", WWW_Authenticate=scheme)
        request.state.caller = caller.name
        return None

    async def _body(self, request: Request) -> bytes | Response:
        limit = self._rules.max_bytes(request.scope["path"])
        body = bytearray()
        too_large = refusal(413, f"a request may be at most {limit >> 20} MB")
        if int(request.headers.get("content-length", 0)) > limit:
            return too_large
        while True:
            message = await request.receive()
            body += message.get("body", b"")
            if len(body) > limit:
                return too_large
            if not message.get("more_body"):
                break
        is_json = "json" in request.headers.get("content-type", "")
        if is_json and body.count(b"[") + body.count(b"{") > _MOST_JSON_CONTAINERS:
            return refusal(413, f"the JSON holds more than {_MOST_JSON_CONTAINERS} lists and objects")
        return bytes(body)
