"""The browser's way out: to a checked address, or through the user's proxy."""

import asyncio
import base64
import ssl
from contextlib import suppress
from dataclasses import dataclass, field

from evidencekit.net.addresses import host_of, port_of
from evidencekit.net.certificates import authorities_file, public_context, tls_context
from evidencekit.net.policy import AddressPolicy
from evidencekit.net.proxies import ProxyError, credentials_of, is_socks, place_of, proxy_for, tunnel

_CONNECT_SECONDS = 3  # for each of a host's addresses but the last


@dataclass
class Connection:
    """A way to a site."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    proxy_headers: list[str] | None = None  # if it ends at an HTTP proxy, which wants each request's whole address
    is_decrypted: bool = False  # we speak TLS to the site, in Chromium's place


@dataclass
class Upstream:
    """Makes one job's connections."""

    policy: AddressPolicy
    _is_privately_signed: dict[str, bool] = field(default_factory=dict)

    async def connect(self, url: str) -> Connection:
        """Connect for a plain request, or for a tunnel if the address is https."""
        connection = await self._open(url)
        if url.startswith("https") and authorities_file() and await self._needs_own_authority(url):
            await connection.writer.start_tls(tls_context(), server_hostname=host_of(url))
            connection.is_decrypted = True
        return connection

    async def _needs_own_authority(self, url: str) -> bool:
        """Any other site's HTTPS is left to Chromium, since some turn away a handshake that is not a browser's."""
        if url not in self._is_privately_signed:
            trial = await self._open(url)
            try:
                await trial.writer.start_tls(public_context(), server_hostname=host_of(url))
                self._is_privately_signed[url] = False
            except OSError as error:
                self._is_privately_signed[url] = isinstance(error, ssl.SSLCertVerificationError)
            finally:
                trial.writer.close()
        return self._is_privately_signed[url]

    async def _open(self, url: str) -> Connection:
        host, port, proxy = host_of(url), port_of(url), proxy_for(url)
        if proxy is None:
            return await self._directly(host, port)
        await self.policy.vet_for_proxy(host, port)
        if is_socks(proxy) or url.startswith("https"):
            return Connection(*await tunnel(proxy, host, port))
        return await _to_http_proxy(proxy)  # company proxies tunnel only to port 443

    async def _directly(self, host: str, port: int) -> Connection:
        *others, last = [address for _, address in await self.policy.resolve(host, port)]
        for address in others:
            with suppress(OSError):
                return Connection(*await asyncio.wait_for(asyncio.open_connection(address, port), _CONNECT_SECONDS))
        return Connection(*await asyncio.open_connection(last, port))


async def _to_http_proxy(proxy: str) -> Connection:
    secure = tls_context() if proxy.startswith("https") else None
    try:
        reader, writer = await asyncio.open_connection(*place_of(proxy), ssl=secure)
    except OSError as error:
        raise ProxyError(str(error)) from error
    user, password = credentials_of(proxy)
    token = base64.b64encode(f"{user}:{password}".encode()).decode()
    return Connection(reader, writer, [f"Proxy-Authorization: Basic {token}"] if user else [])
