"""Which proxy an address goes through, and connecting through it."""

import asyncio
import ipaddress
import urllib.request
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from evidencekit.core.environment import proxy_address, unproxied_hosts
from evidencekit.core.outcomes import Failure
from evidencekit.net.addresses import host_of, is_local, literal_address, parse_url
from evidencekit.net.certificates import tls_context

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5h": 1080}


class ProxyError(OSError):
    """The proxy could not be reached, or would not connect."""


def proxy_for(url: str) -> str | None:
    """Return the proxy that the environment or the system names for an address, or None to connect directly."""
    parsed = parse_url(url)
    proxies = _proxies()
    proxy = parsed and (proxies.get(parsed.scheme) or proxies.get("all"))
    if not parsed or not proxy or _is_exempt(host_of(url), parsed.port or 0):
        return None
    return proxy_address(proxy)


def _proxies() -> dict[str, str]:
    """`getproxies` forgets those of Windows and macOS as soon as NO_PROXY alone is set."""
    proxies = urllib.request.getproxies()
    of_system = getattr(
        urllib.request, "getproxies_registry", getattr(urllib.request, "getproxies_macosx_sysconf", dict)
    )
    return of_system() if proxies.keys() == {"no"} else proxies


def _is_exempt(host: str, port: int) -> bool:
    if is_local(host) or urllib.request.proxy_bypass(f"{host}:{port}"):
        return True
    address = literal_address(host)
    for entry in unproxied_hosts():
        with suppress(ValueError):
            if address and address in ipaddress.ip_network(entry, strict=False):
                return True
    return False


def is_socks(proxy: str) -> bool:
    """Say whether a proxy speaks SOCKS."""
    return proxy.startswith("socks")


def shown_proxy(proxy: str) -> str:
    """Return a proxy's address without its user and password."""
    scheme, _, place = proxy.partition("://")
    return f"{scheme}://{place.rpartition('@')[2]}"


def place_of(proxy: str) -> tuple[str, int]:
    """Return a proxy's host and port, or raise `ProxyError` if it is written wrongly."""
    with suppress(ValueError, KeyError):
        parts = urlsplit(proxy)
        usual_port = _DEFAULT_PORTS[parts.scheme]
        host = (parts.hostname or "").encode("idna").decode()
        if parse_url(f"http://{parts.netloc}"):
            return host, parts.port or usual_port
    raise ProxyError("write it as http://HOST:PORT or socks5://HOST:PORT")


def credentials_of(proxy: str) -> tuple[str, str]:
    """Return a proxy's user and password, which are empty where it has none."""
    parts = urlsplit(proxy)
    return unquote(parts.username or ""), unquote(parts.password or "")


def proxy_failure(proxy: str, cause: object) -> Failure:
    """Describe what went wrong at a proxy."""
    return Failure("proxy", f"the proxy {shown_proxy(proxy)} failed: {cause}", transient=True)


def miswritten(proxy: str | None) -> Failure | None:
    """Say what is wrong with a proxy's address, before a library is given it."""
    if proxy is None:
        return None
    try:
        place_of(proxy)
    except ProxyError as error:
        return proxy_failure(proxy, error)
    return None


def through(proxy: str | None) -> str:
    """Return the words to add to a failure, if the call went through a proxy."""
    return f" (through the proxy {shown_proxy(proxy)})" if proxy else ""


async def tunnel(proxy: str, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Connect to a host through a proxy, which looks the name up."""
    import python_socks
    from python_socks.async_.asyncio.v2 import Proxy

    kind = python_socks.ProxyType.SOCKS5 if is_socks(proxy) else python_socks.ProxyType.HTTP
    proxy_host, proxy_port = place_of(proxy)
    user, password = credentials_of(proxy)
    secure = tls_context() if proxy.startswith("https") else None
    client = Proxy(kind, proxy_host, proxy_port, user or None, password or None, rdns=True, proxy_ssl=secure)
    try:
        stream = await client.connect(host, port)
    except (python_socks.ProxyError, OSError, EOFError) as error:
        raise ProxyError(str(error) or "it hung up") from error
    return stream.reader, stream.writer
