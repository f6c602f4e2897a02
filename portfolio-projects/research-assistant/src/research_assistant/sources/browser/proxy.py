"""The boundary below the page: Chromium can only connect through this proxy.

Interception inside the browser misses sockets, workers and speculative loads. A proxy sees every connection,
and makes it itself, to an address that it has checked. HTTPS is tunnelled; inspection.py has the one exception.
"""

import asyncio
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress

from evidencekit.core.outcomes import Failure
from evidencekit.net.addresses import host_of
from evidencekit.net.certificates import UNTRUSTED
from evidencekit.net.policy import AddressPolicy, BlockedAddressError
from evidencekit.net.proxies import ProxyError, proxy_failure, proxy_for
from research_assistant.sources.browser.inspection import stand_in
from research_assistant.sources.browser.safety import Scope, is_sensitive_url
from research_assistant.sources.browser.upstream import Connection, Upstream

MAX_BYTES = 20 * 2**20  # on one connection
REFUSED = "x-research-proxy"  # marks our own error pages, which are never evidence
_CHUNK = 2**18
_HOP_HEADERS = ("proxy-", "connection:")


class FilteringProxy:
    """Lets the browser connect only to what a scope allows.

    With no scope it refuses everything: that is for whatever Chromium does outside a job.
    """

    def __init__(self, scope: Scope | None, blocked: set[str]) -> None:
        self._scope = scope
        self._blocked = blocked
        self._serving: set[asyncio.Task[object]] = set()
        self.granted: set[str] = set()  # CDN hosts from which a page has asked for a script or a stylesheet
        self.oversized: set[str] = set()
        self.failures: dict[str, Failure] = {}  # by host: Chromium says only that a tunnel failed
        self._upstream = Upstream(scope.policy if scope else AddressPolicy())

    async def start(self) -> str:
        """Listen on a free port of loopback, and return the address."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        _, port = self._server.sockets[0].getsockname()
        return f"http://127.0.0.1:{port}"

    def close(self) -> None:
        """Stop listening, and cut every connection."""
        self._server.close()
        for task in self._serving:
            task.cancel()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._serving.add(task)
        try:
            with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
                await self._relay(reader, writer)
        finally:
            self._serving.discard(task)
            writer.close()

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request, headers = await _read_head(reader)
        method, target, _ = request.split(" ")
        is_tunnel = method == "CONNECT"
        url = f"https://{target}/" if is_tunnel else target
        try:
            remote = await self._connect(url)
        except OSError as error:
            self._refuse(writer, url, error)
            return
        if is_tunnel:
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        elif remote.proxy_headers is None:
            path = "/" + target.partition("://")[2].partition("/")[2]
            remote.writer.write(_closing_head(f"{method} {path} HTTP/1.1", headers))
        else:
            remote.writer.write(_closing_head(request, headers, remote.proxy_headers))
        with closing(remote.writer):
            if remote.is_decrypted:
                await writer.start_tls(stand_in().context)
            upload = asyncio.create_task(self._pipe(reader, remote.writer, url))
            try:
                if not is_tunnel:
                    writer.write(_closing_head(*await _read_head(remote.reader)))
                await self._pipe(remote.reader, writer, url)
            finally:
                upload.cancel()

    def _refuse(self, writer: asyncio.StreamWriter, url: str, error: OSError) -> None:
        failure = Failure("connection", "the server could not be reached")
        if isinstance(error, BlockedAddressError):
            failure = Failure("blocked", "the address was refused")
            self._blocked.add(host_of(url))
        elif isinstance(error, ProxyError):
            failure = proxy_failure(proxy_for(url) or "", error)
        elif isinstance(error, ssl.SSLError):
            failure = Failure("tls", UNTRUSTED)
        self.failures[host_of(url)] = failure
        headers = [f"{REFUSED}: {failure.reason}", "Content-Length: 1"]
        writer.write(_closing_head("HTTP/1.1 403 Refused", headers) + b" ")

    async def _connect(self, url: str) -> Connection:
        host = host_of(url)
        if self._scope is None or not host or is_sensitive_url(url) or self._scope.leaks_cookies(url):
            raise BlockedAddressError(host)
        if not self._scope.reaches(url) and host not in self.granted:
            raise BlockedAddressError(host)
        return await self._upstream.connect(url)

    async def _pipe(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, url: str) -> None:
        total = 0
        with suppress(OSError):
            while chunk := await reader.read(_CHUNK):
                total += len(chunk)
                if total > MAX_BYTES:
                    self.oversized |= {url, host_of(url)}
                    break
                writer.write(chunk)
                await writer.drain()
        writer.close()


async def _read_head(reader: asyncio.StreamReader) -> tuple[str, list[str]]:
    """Return the first line of a request or a response, and its headers."""
    head = await reader.readuntil(b"\r\n\r\n")
    first_line, *headers = head.rstrip().decode("latin-1").split("\r\n")
    return first_line, headers


def _closing_head(first_line: str, headers: list[str], added: Sequence[str] = ()) -> bytes:
    """Write a head that ends its connection. On one that stayed open, the next request would go unchecked."""
    kept = [line for line in headers if not line.lower().startswith(_HOP_HEADERS)]
    return "\r\n".join([first_line, "Connection: close", *kept, *added, "", ""]).encode("latin-1")
