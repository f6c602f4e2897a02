"""Which URLs and addresses may be reached, and with which login."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from evidencekit.core.outcomes import Failure
from evidencekit.net.addresses import Address, host_of, in_domains, is_public, literal_address, origin_of, parse_url
from evidencekit.net.logins import Login
from evidencekit.net.proxies import proxy_for

FAKE_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")  # a desktop proxy's DNS answers every name with one of these
_INNER_DOMAINS = ("localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "home.arpa")
_LOOKUP_SECONDS = 2  # behind a proxy, where the local DNS may never answer


class BlockedAddressError(OSError):
    """A name resolved only to addresses that may not be reached."""


@dataclass(frozen=True)
class AddressPolicy:
    """The public internet, narrowed by domain and widened by the private hosts that are allowed."""

    allowed_private: tuple[str, ...] = ()  # host names, addresses, networks, or host:port
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    logins: tuple[Login, ...] = field(default=(), repr=False)
    is_operators: bool = False  # and not a remote caller's

    def allowing(self, urls: Iterable[str]) -> "AddressPolicy":
        """Return the operator's own policy: these addresses' hosts may be private, and every login may be used."""
        hosts = [host for host in map(host_of, urls) if host]
        return replace(self, allowed_private=(*self.allowed_private, *hosts), is_operators=True)

    def login_for(self, url: str) -> Login | None:
        """Return the login that may be sent to an address."""
        usable = [login for login in self.logins if login.is_shared or self.is_operators]
        return next((login for login in usable if login.origin == origin_of(url)), None)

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
        has_login = any(login.origin == origin_of(url) for login in self.logins)
        if has_login and self.login_for(url) is None:
            return False
        look_up = self.vet_for_proxy if proxy_for(url) else self.resolve
        try:
            await look_up(host_of(url), parsed.port or 0)
        except OSError:
            return False
        return True

    def permits(self, host: str, address: Address, port: int) -> bool:
        """Say whether `host` may be reached at this address."""
        if is_public(address) or self._names(host, port):
            return True
        for entry in self.allowed_private:
            with suppress(ValueError):
                if address in ipaddress.ip_network(entry, strict=False):
                    return True
        return False

    def _names(self, host: str, port: int) -> bool:
        return any(entry.lower().strip("[]") in (host, f"{host}:{port}") for entry in self.allowed_private)

    async def vet_for_proxy(self, host: str, port: int) -> None:
        """Raise `BlockedAddressError` if all that this machine can learn says that a name is private.

        The proxy looks the name up again and may use any of its addresses, so every one must be permitted.
        """
        if self._names(host, port):
            return
        found = []
        with suppress(OSError):  # also a timeout
            found = await asyncio.wait_for(_look_up(host, port), _LOOKUP_SECONDS)
        real = [address for _, _, address in found if address not in FAKE_ADDRESSES]
        if not all(self.permits(host, address, port) for address in real):
            raise BlockedAddressError(_private(host))
        if not real and ("." not in host or in_domains(host, _INNER_DOMAINS)):
            raise BlockedAddressError(_private(host))

    async def resolve(self, host: str, port: int) -> list[tuple[socket.AddressFamily, str]]:
        """Return the permitted addresses of a host. Connect to these, and never look the name up again."""
        found = await _look_up(host, port)
        name = host.lower().rstrip(".")
        permitted = [(family, written) for family, written, address in found if self.permits(name, address, port)]
        if permitted:
            return permitted
        if any(address in FAKE_ADDRESSES for _, _, address in found):
            raise BlockedAddressError(
                f"{host} has a desktop proxy's fake address; set ALL_PROXY to that proxy, "
                f"or add {FAKE_ADDRESSES} to ALLOW_PRIVATE_HOSTS"
            )
        raise BlockedAddressError(_private(host))


async def _look_up(host: str, port: int) -> list[tuple[socket.AddressFamily, str, Address]]:
    """Return each address of a host: its family, as it is written, and parsed."""
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    written = [(family, str(place[0])) for family, _, _, _, place in found]
    return [(family, text, address) for family, text in written if (address := literal_address(text))]


def _private(host: str) -> str:
    return f"{host} is a private address; add it to ALLOW_PRIVATE_HOSTS to read it"
