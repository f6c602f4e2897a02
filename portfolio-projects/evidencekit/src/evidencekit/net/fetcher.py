"""Polite fetching: robots.txt, a pace for each host, and every redirect checked."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from protego import Protego

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.net.addresses import host_of, is_local, origin_of
from evidencekit.net.logins import Login, does_harm
from evidencekit.net.policy import AddressPolicy
from evidencekit.net.transport import AGENT, Response, Transport

MAX_REDIRECTS = 8
_PACE = 0.2  # seconds between requests to a public host, unless its robots.txt asks for more
_SLOWEST_PACE = 10.0
_ROBOTS_SECONDS = 5
_ROBOTS_BYTES = 500_000  # the least that RFC 9309 asks a crawler to read


@dataclass
class _Site:
    slots: asyncio.Semaphore
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    robots: Protego | None = None
    next_at: float = 0.0


class Fetcher:
    """Fetches addresses under one policy, at most `per_host` at a time from each site."""

    def __init__(
        self, policy: AddressPolicy, guard: Guard | None = None, seconds: float = 20, per_host: int = 4
    ) -> None:
        self._per_host = per_host
        self.policy = policy
        self._transport = Transport(policy)
        self._guard = guard or Guard()
        self._seconds = seconds
        self._sites: dict[str, _Site] = {}

    async def close(self) -> None:
        """Close the connections."""
        await self._transport.close()

    async def get(
        self, url: str, headers: Mapping[str, str] | None = None, *, obey_robots: bool = True, is_feed: bool = False
    ) -> Response | Failure:
        """Return a 2xx or 304 response under its final URL, or the reason that there is none.

        A feed that the user subscribed to is fetched as a feed reader would: robots.txt is for crawlers.
        """
        login = self.policy.login_for(url)
        found = await self._follow(url, headers, login, obey_robots, is_feed)
        if login is None or isinstance(found, Failure):
            return found
        return replace(found, url=login.hidden_in(found.url), body=login.hidden_in_bytes(found.body))

    async def _follow(
        self, url: str, headers: Mapping[str, str] | None, login: Login | None, obey_robots: bool, is_feed: bool
    ) -> Response | Failure:
        for _ in range(MAX_REDIRECTS + 1):
            if refusal := self.policy.check(url):
                return refusal
            if login and origin_of(url) != login.origin:
                login = None  # for good, even if a later redirect leads back
            if login and does_harm(url):
                return Failure("sensitive", "with your login, the address could sign out or delete")
            if obey_robots and not is_feed and not (await self.robots(url)).can_fetch(url, AGENT):
                return Failure("robots", "the site's robots.txt disallows it")
            if obey_robots:
                response = await self._paced(url, headers, login)
            else:  # robots.txt itself gets one short try, and does not count against the host
                response = await self._transport.send(url, seconds=min(self._seconds, _ROBOTS_SECONDS), headers=headers)
            if isinstance(response, Failure) or response.status < 300 or response.status == 304:
                return response
            if not response.headers.get("Location"):
                return response.failure()
            try:
                url = urljoin(url, response.headers["Location"]).partition("#")[0]
            except ValueError:
                return Failure("bad_url", "it redirects to a malformed address")
        return Failure("redirect_loop", f"more than {MAX_REDIRECTS} redirects")

    async def robots(self, url: str) -> Protego:
        """Return a site's robots.txt, fetched once. One that cannot be read forbids nothing."""
        site = self._site(url)
        async with site.asking:
            if site.robots is None:
                found = await self._follow(urljoin(url, "/robots.txt"), None, None, obey_robots=False, is_feed=False)
                body = found.body[:_ROBOTS_BYTES] if isinstance(found, Response) else b""
                site.robots = Protego.parse(body.decode("utf-8-sig", "replace"))
        return site.robots

    def _site(self, url: str) -> _Site:
        origin = origin_of(url)
        if origin not in self._sites:
            self._sites[origin] = _Site(asyncio.Semaphore(self._per_host))
        return self._sites[origin]

    async def _paced(self, url: str, headers: Mapping[str, str] | None, login: Login | None) -> Response | Failure:
        site = self._site(url)
        usual = 0 if is_local(host_of(url)) else _PACE
        asked = site.robots.crawl_delay(AGENT) if site.robots else None
        pace = min(float(asked or usual), _SLOWEST_PACE)

        async def attempt() -> Response | Failure:
            now = time.monotonic()
            turn = max(now, site.next_at)
            site.next_at = turn + pace
            await asyncio.sleep(turn - now)
            reply = await self._transport.send(url, seconds=self._seconds, headers=headers, login=login)
            if isinstance(reply, Response) and reply.status >= 400:
                return _refusal(reply, login)
            return reply

        async with site.slots:
            return await self._guard.call(origin_of(url), attempt)


def _refusal(reply: Response, login: Login | None) -> Failure:
    failure = reply.failure()
    if login and reply.status in (401, 403):
        return replace(failure, detail=f"{failure.detail}; your login there may have expired")
    return failure
