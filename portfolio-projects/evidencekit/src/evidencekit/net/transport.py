"""One bounded HTTP exchange, with each way that it can fail given a name."""

import asyncio
import json
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
import aiohttp_socks
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from evidencekit.core.environment import variable
from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import retry_after
from evidencekit.core.text import clip, one_line
from evidencekit.net.addresses import host_of, parse_url
from evidencekit.net.certificates import UNTRUSTED, is_untrusted, tls_context
from evidencekit.net.logins import Login
from evidencekit.net.policy import AddressPolicy, BlockedAddressError
from evidencekit.net.proxies import ProxyError, credentials_of, is_socks, place_of, proxy_failure, proxy_for

AGENT = "research-assistant"
MAX_BYTES = 30 * 2**20
_PROXY_WANTS_PASSWORD = 407
_PROXY_ERRORS = (
    ProxyError,
    aiohttp.ClientProxyConnectionError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
    asyncio.IncompleteReadError,
)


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


def user_agent() -> str:
    """Name this program, and whoever runs it if CONTACT_ADDRESS says."""
    contact = one_line(variable("contact_address")).encode("ascii", "ignore").decode()
    return f"Mozilla/5.0 (compatible; {AGENT}; +{contact})" if contact else f"Mozilla/5.0 (compatible; {AGENT})"


class Transport:
    """Sends HTTP requests, within limits of time and size.

    With no policy it reaches any address: that is for the services which the operator configured.
    """

    def __init__(self, policy: AddressPolicy | None = None) -> None:
        self._policy = policy
        self._sessions: dict[tuple[str | None, bool], aiohttp.ClientSession] = {}
        self._vetted: set[tuple[str, int]] = set()

    async def close(self) -> None:
        """Close the connections."""
        while self._sessions:
            _, session = self._sessions.popitem()
            await session.close()

    def proxy_for(self, url: URL) -> str | None:
        """Return the proxy for this address, unless it should be reached directly."""
        return proxy_for(str(url))

    def _session(self, proxy: str | None, is_signed_in: bool) -> aiohttp.ClientSession:
        if (proxy, is_signed_in) not in self._sessions:
            self._sessions[proxy, is_signed_in] = aiohttp.ClientSession(
                connector=self._connector(proxy),
                proxy=None if proxy is None or is_socks(proxy) else proxy,
                headers={"User-Agent": user_agent()},
                # A renewed session's cookie would go on to the site's other hosts.
                cookie_jar=aiohttp.DummyCookieJar() if is_signed_in else None,
                max_field_size=65536,
            )
        return self._sessions[proxy, is_signed_in]

    def _connector(self, proxy: str | None) -> aiohttp.TCPConnector:
        if proxy is None:
            resolver = _CheckedResolver(self._policy) if self._policy else None
            return aiohttp.TCPConnector(resolver=resolver, limit=0)
        host, port = place_of(proxy)
        if not is_socks(proxy):
            return aiohttp.TCPConnector(limit=0)
        user, password = credentials_of(proxy)
        return aiohttp_socks.ProxyConnector(host, port, username=user, password=password, rdns=True, limit=0)

    async def send(
        self,
        url: str,
        *,
        seconds: float,
        headers: Mapping[str, str] | None = None,
        payload: Any = None,
        max_bytes: int = MAX_BYTES,
        login: Login | None = None,
    ) -> Response | Failure:
        """GET, or POST where there is a JSON payload. Redirects are the caller's to check and follow."""
        if self._policy and (refusal := self._policy.check(url)):
            return refusal
        target = parse_url(url)
        if target is None:
            return Failure("bad_url", "it is not an http or https address")
        proxy = self.proxy_for(target)
        if login:
            headers = {**(headers or {}), **login.headers_for(url)}
        try:
            if proxy:
                await self._vet(host_of(url), target.port or 0)
            async with self._session(proxy, login is not None).request(
                "GET" if payload is None else "POST",
                target,
                headers=headers,
                json=payload,
                ssl=tls_context() if target.scheme == "https" else True,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, ceil_threshold=3600),
            ) as reply:
                if proxy and reply.status == _PROXY_WANTS_PASSWORD:
                    return _at_proxy(proxy, reply.status)
                return await _receive(url, reply, max_bytes)
        except aiohttp.ClientHttpProxyError as error:  # its text would show the proxy's password
            return _at_proxy(proxy or "", error.status)
        except _PROXY_ERRORS as error:
            return proxy_failure(proxy or "", getattr(error, "strerror", None) or str(error) or "it hung up")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return _named(error, seconds)

    async def _vet(self, host: str, port: int) -> None:
        """Once for each host: where the local DNS never answers, each look costs seconds."""
        if self._policy and (host, port) not in self._vetted:
            await self._policy.vet_for_proxy(host, port)
            self._vetted.add((host, port))


def _at_proxy(proxy: str, status: int) -> Failure:
    if status == _PROXY_WANTS_PASSWORD:
        return proxy_failure(proxy, "it wants another user or password, as in http://USER:PASSWORD@HOST:PORT")
    return proxy_failure(proxy, f"it answered {status}")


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
    if isinstance(error, aiohttp.ClientSSLError) or is_untrusted(error):
        return Failure("tls", UNTRUSTED)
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
