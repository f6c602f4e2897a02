"""Which URLs and addresses may be reached."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from yarl import URL

from evidencekit.outcomes import Failure

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
MAX_URL = 4000


class BlockedAddressError(OSError):
    pass


@lru_cache(maxsize=2048)
def parse_url(url: str) -> URL | None:
    """The one parser for checking and for connecting, so that the two cannot disagree."""
    if len(url) > MAX_URL or "\\" in url.partition("?")[0]:
        return None
    try:
        parsed = URL(url.strip())
        usable = parsed.scheme in ("http", "https") and parsed.host and parsed.raw_host and parsed.port
    except (ValueError, IndexError):
        return None
    return parsed if usable and re.fullmatch(r"[\w:%-][\w.:%-]*", parsed.raw_host or "", re.A) else None


def host_of(url: str) -> str:
    parsed = parse_url(url)
    return (parsed.raw_host or "").lower().rstrip(".") if parsed else ""


def in_domains(host: str, domains: Iterable[str]) -> bool:
    """A domain covers itself and its subdomains."""
    names = (host_of(domain if "://" in domain else f"http://{domain.lstrip('*.')}") or domain for domain in domains)
    return bool(host) and any(host == name or host.endswith("." + name) for name in names)


@lru_cache(maxsize=256)
def literal_address(host: str) -> Address | None:
    """Also the old spellings that resolvers accept, such as 2130706433 and 0x7f.1."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]").partition("%")[0])
    with suppress(OSError, ValueError):
        return ipaddress.IPv4Address(socket.inet_aton(host))
    return None


@lru_cache(maxsize=256)
def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        inner = address.ipv4_mapped or address.sixtofour
        if inner or address in _NAT64:
            return is_public(inner or ipaddress.IPv4Address(int(address) & 0xFFFFFFFF))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


@dataclass(frozen=True)
class AddressPolicy:
    allowed_private: tuple[str, ...] = ()  # host names, addresses, networks, or host:port
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def allowing(self, urls: Iterable[str]) -> "AddressPolicy":
        return replace(self, allowed_private=(*self.allowed_private, *filter(None, map(host_of, urls))))

    def check(self, url: str) -> Failure | None:
        """What can be told without looking the name up; `resolve` checks the rest."""
        parsed = parse_url(url)
        if parsed is None:
            return Failure("blocked", "only well-formed http and https addresses are followed")
        host = host_of(url)
        if in_domains(host, self.exclude) or (self.include and not in_domains(host, self.include)):
            return Failure("blocked", f"{host} is outside the chosen domains")
        address = literal_address(host)
        if address is not None and not self.permits(host, address, parsed.port or 0):
            return Failure("blocked", _private(host))
        return None

    def permits(self, host: str, address: Address, port: int) -> bool:
        if is_public(address):
            return True
        for entry in self.allowed_private:
            if entry.lower().strip("[]") in (host, f"{host}:{port}"):
                return True
            with suppress(ValueError):
                if address in ipaddress.ip_network(entry, strict=False):
                    return True
        return False

    async def resolve(self, host: str, port: int) -> list[tuple[socket.AddressFamily, str]]:
        """The permitted addresses of a host. Connect to these, and never look the name up again."""
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        permitted: list[tuple[socket.AddressFamily, str]] = [
            (family, str(place[0]))
            for family, _, _, _, place in found
            if (address := literal_address(str(place[0]))) and self.permits(host.lower().rstrip("."), address, port)
        ]
        if not permitted:
            raise BlockedAddressError(_private(host))
        return permitted


def _private(host: str) -> str:
    return f"{host} is a private address; add it to ALLOW_PRIVATE_HOSTS to read it"
