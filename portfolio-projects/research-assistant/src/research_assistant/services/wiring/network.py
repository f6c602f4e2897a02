"""What reads the web."""

from typing import TYPE_CHECKING

from evidencekit.core.clock import Clock, system_clock
from evidencekit.core.resilience import Guard
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings
from research_assistant.store.home import Home
from research_assistant.store.logins import LoginFile

if TYPE_CHECKING:
    from evidencekit.net.pages import PageReader


def address_policy(settings: Settings) -> AddressPolicy:
    """Return what anyone may reach: public hosts, and the private ones that the operator allows."""
    return AddressPolicy(tuple(settings.allow_private_hosts), logins=tuple(login_file(settings).all()))


def login_file(settings: Settings) -> LoginFile:
    """Return where the user's logins are kept."""
    return LoginFile(Home(settings.research_home).logins)


def page_reader(
    settings: Settings, policy: AddressPolicy, guard: Guard | None = None, clock: Clock = system_clock
) -> "PageReader":
    """Return a reader of web pages. Close its `fetcher` after use."""
    from evidencekit.net.fetcher import Fetcher  # reading a file need not wait for aiohttp to load
    from evidencekit.net.pages import PageReader

    guard = guard or Guard(settings.max_retries, settings.retry_backoff)
    return PageReader(Fetcher(policy, guard, settings.fetch_timeout), clock)
