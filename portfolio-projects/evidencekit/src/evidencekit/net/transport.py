"""One bounded HTTP exchange, with each way that it can fail given a name."""

import json
import socket
import ssl
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import retry_after
from evidencekit.core.text import clip
from evidencekit.net.policy import AddressPolicy, BlockedAddressError, host_of, is_local, parse_url

AGENT = "research-assistant"
MAX_BYTES = 30 * 2**20


@dataclass(frozen=True)
class Response:
    """A whole HTTP response."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    media_type: str = ""
    charset: str | None = None

    def json(self) -> Any:
        """Parse the body, giving None where it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def failure(self) -> Failure:
        """Describe this response's status as a failure."""
        transient = self.status in (408, 425, 429) or (self.status >= 500 and self.status != 501)
        wait = retry_after(self.headers.get("Retry-After"))
        return Failure(f"http_{self.status}", f"the server answered {self.status}", transient, wait)


def bearer(key: str) -> dict[str, str] | None:
    """Return the header that carries an API key, if there is a key."""
    return {"Authorization": f"Bearer {key}"} if key else None


class _CheckedResolver(AbstractResolver):
    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=address, port=port, family=kind, proto=0, flags=socket.AI_NUMERICHOST)
            for kind, address in await self._policy.resolve(host, port)
        ]

    async def close(self) -> None:
        return None


@cache
def tls_context() -> ssl.SSLContext:
    """Return the certificates that HTTPS trusts: the system's, and certifi's."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # python.org's macOS build trusts nothing by default
    return context


class Transport:
    """Sends HTTP requests, within limits of time and size.

    With no policy it reaches any address: that is for the services which the operator configured.
    """

    def __init__(self, policy: AddressPolicy | None = None) -> None:
        self._policy = policy
        self._proxies = urllib.request.getproxies()
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        """Close the connections."""
        while self._sessions:
            _, session = self._sessions.popitem()
            await session.close()

    def proxy_for(self, url: URL) -> str | None:
        """Return the system's proxy for this address, unless it should be reached directly."""
        host = host_of(str(url))
        proxy = self._proxies.get(url.scheme)
        if not proxy or is_local(host) or urllib.request.proxy_bypass(host):
            return None
        return proxy

    def _session(self, checked: bool) -> aiohttp.ClientSession:
        if checked not in self._sessions:
            resolver = _CheckedResolver(self._policy) if checked and self._policy else None
            self._sessions[checked] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=resolver, limit=0),
                headers={"User-Agent": f"Mozilla/5.0 (compatible; {AGENT})"},
                max_field_size=65536,
            )
        return self._sessions[checked]

    async def send(
        self,
        url: str,
        *,
        seconds: float,
        headers: Mapping[str, str] | None = None,
        payload: Any = None,
        max_bytes: int = MAX_BYTES,
    ) -> Response | Failure:
        """GET, or POST where there is a JSON payload. Redirects are the caller's to check and follow."""
        if self._policy and (refusal := self._policy.check(url)):
            return refusal
        target = parse_url(url)
        if target is None:
            return Failure("bad_url", "it is not an http or https address")
        proxy = self.proxy_for(target)
        try:
            if proxy and self._policy:
                await self._policy.resolve(host_of(url), target.port or 0)
            async with self._session(checked=proxy is None).request(
                "GET" if payload is None else "POST",
                target,
                headers=headers,
                json=payload,
                proxy=proxy,
                ssl=tls_context() if target.scheme == "https" else True,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, ceil_threshold=3600),
            ) as reply:
                return await _receive(url, reply, max_bytes)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return _named(error, seconds)


async def _receive(url: str, reply: aiohttp.ClientResponse, max_bytes: int) -> Response | Failure:
    too_large = Failure("too_large", f"it is over {max_bytes / 2**20:g} MB")
    if (reply.content_length or 0) > max_bytes:
        return too_large
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > max_bytes:
            return too_large
    return Response(url, reply.status, reply.headers, bytes(body), reply.content_type, reply.charset)


def _named(error: Exception, seconds: float) -> Failure:
    if isinstance(error, aiohttp.ClientSSLError):
        return Failure("tls", "its certificate is not trusted, or the secure connection failed")
    cause = getattr(error, "os_error", error)
    if isinstance(cause, BlockedAddressError):
        return Failure("blocked", str(cause))
    if isinstance(error, TimeoutError):
        return Failure("timeout", f"no complete answer in {seconds:g} s", transient=True)
    if isinstance(cause, socket.gaierror):
        return Failure("dns", "its name could not be looked up; is there a network?")
    if isinstance(error, ValueError):
        return Failure("bad_url", clip(str(error), 120))
    return Failure("connection", clip(str(cause) or type(error).__name__, 120), transient=True)
