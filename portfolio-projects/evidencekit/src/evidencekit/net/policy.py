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

from evidencekit.core.outcomes import Failure

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_HOST = re.compile(r"[\w:%-][\w.:%-]*", re.A)
MAX_URL = 4000


class BlockedAddressError(OSError):
    """A name resolved only to addresses that may not be reached."""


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


@dataclass(frozen=True)
class AddressPolicy:
    """The public internet, narrowed by domain and widened by the private hosts that are allowed."""

    allowed_private: tuple[str, ...] = ()  # host names, addresses, networks, or host:port
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def allowing(self, urls: Iterable[str]) -> "AddressPolicy":
        """Return a policy that also lets these addresses' hosts be private."""
        hosts = [host for host in map(host_of, urls) if host]
        return replace(self, allowed_private=(*self.allowed_private, *hosts))

    def covers(self, host: str) -> bool:
        """Say whether a host is within the chosen domains."""
        included = not self.include or in_domains(host, self.include)
        return included and not in_domains(host, self.exclude)

    def check(self, url: str) -> Failure | None:
        """Refuse what can be told without looking the name up; `resolve` checks the rest."""
        parsed = parse_url(url)
        if parsed is None:
            return Failure("blocked", "only well-formed http and https addresses are followed")
        host = host_of(url)
        if not self.covers(host):
            return Failure("blocked", f"{host} is outside the chosen domains")
        address = literal_address(host)
        if address is not None and not self.permits(host, address, parsed.port or 0):
            return Failure("blocked", _private(host))
        return None

    async def admits(self, url: str) -> bool:
        """Say whether an address could be fetched now, looking its name up if need be."""
        parsed = parse_url(url)
        if parsed is None or self.check(url):
            return False
        try:
            await self.resolve(host_of(url), parsed.port or 0)
        except OSError:
            return False
        return True

    def permits(self, host: str, address: Address, port: int) -> bool:
        """Say whether `host` may be reached at this address."""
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
        """Return the permitted addresses of a host. Connect to these, and never look the name up again."""
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        permitted: list[tuple[socket.AddressFamily, str]] = []
        for family, _, _, _, place in found:
            written = str(place[0])
            address = literal_address(written)
            if address and self.permits(host.lower().rstrip("."), address, port):
                permitted.append((family, written))
        if not permitted:
            raise BlockedAddressError(_private(host))
        return permitted


def _private(host: str) -> str:
    return f"{host} is a private address; add it to ALLOW_PRIVATE_HOSTS to read it"
