"""What reads the web."""

from typing import TYPE_CHECKING

from evidencekit.core.clock import Clock, system_clock
from evidencekit.core.resilience import Guard
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings

if TYPE_CHECKING:
    from evidencekit.net.pages import PageReader


def address_policy(settings: Settings) -> AddressPolicy:
    """Return what anyone may reach: public hosts, and the private ones that the operator allows."""
    return AddressPolicy(tuple(settings.allow_private_hosts))


def page_reader(
    settings: Settings, policy: AddressPolicy, guard: Guard | None = None, clock: Clock = system_clock
) -> "PageReader":
    """Return a reader of web pages. Close its `fetcher` after use."""
    from evidencekit.net.fetcher import Fetcher  # reading a file need not wait for aiohttp to load
    from evidencekit.net.pages import PageReader

    guard = guard or Guard(settings.max_retries, settings.retry_backoff)
    return PageReader(Fetcher(policy, guard, settings.fetch_timeout), clock)
