"""Reading URLs, hosts and IP addresses."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from yarl import URL

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_HOST = re.compile(r"[\w:%-][\w.:%-]*", re.A)
MAX_URL = 4000


@lru_cache(maxsize=2048)
def parse_url(url: str) -> URL | None:
    """Parse an http(s) address. It is the one parser for checking and connecting, so they cannot disagree."""
    if len(url) > MAX_URL or "\\" in url.partition("?")[0]:
        return None
    try:
        parsed = URL(url.strip())
        usable = parsed.scheme in ("http", "https") and parsed.host and parsed.raw_host and parsed.port
    except (ValueError, IndexError):
        return None
    return parsed if usable and _HOST.fullmatch(parsed.raw_host or "") else None


def host_of(url: str) -> str:
    """Return an address's host in lower case, or "" if it is no web address."""
    parsed = parse_url(url)
    return (parsed.raw_host or "").lower().rstrip(".") if parsed else ""


def port_of(url: str) -> int:
    """Return an address's port, written or implied, or 0 if it is no web address."""
    parsed = parse_url(url)
    return (parsed.port or 0) if parsed else 0


def origin_of(url: str) -> str:
    """Return an address's scheme, host and port, or "" if it is no web address."""
    parsed = parse_url(url)
    return str(parsed.origin()) if parsed else ""


def host_of_domain(domain: str) -> str:
    """Return the host that a user means by "example.org", "*.example.org" or a whole address."""
    return host_of(domain if "://" in domain else f"http://{domain.lstrip('*.')}")


def in_domains(host: str, domains: Iterable[str]) -> bool:
    """Say whether a host is one of the domains, or a subdomain of one."""
    names = [host_of_domain(domain) or domain for domain in domains]
    return bool(host) and any(host == name or host.endswith(f".{name}") for name in names)


def is_local(host: str) -> bool:
    """Say, without a lookup, whether a host is on this machine or its network."""
    address = literal_address(host)
    return host == "localhost" or (address is not None and not address.is_global)


@lru_cache(maxsize=256)
def literal_address(host: str) -> Address | None:
    """Return the address that a host spells, also in old forms such as 2130706433 and 0x7f.1."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]").partition("%")[0])
    with suppress(OSError, ValueError):
        return ipaddress.IPv4Address(socket.inet_aton(host))
    return None


@lru_cache(maxsize=256)
def is_public(address: Address) -> bool:
    """Say whether an address is on the public internet, also when it is IPv4 wrapped in IPv6."""
    if isinstance(address, ipaddress.IPv6Address):
        inner = address.ipv4_mapped or address.sixtofour
        if inner or address in _NAT64:
            return is_public(inner or ipaddress.IPv4Address(int(address) & 0xFFFFFFFF))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved
