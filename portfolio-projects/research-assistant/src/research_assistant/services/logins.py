"""Making a login: from what the user pastes, from a saved browser state, or from a browser that they sign in to."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat, ValidationError

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import UsageError
from evidencekit.net.addresses import host_of, in_domains, origin_of
from evidencekit.net.chromium import launch_options
from evidencekit.net.logins import Cookie, Login
from evidencekit.net.proxies import credentials_of, proxy_for, shown_proxy
from research_assistant.config import Settings
from research_assistant.services.wiring.browser import browser_problem
from research_assistant.sources.browser.tab import first_line

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)  # of a header or a cookie, by RFC 9110


class _SavedCookie(BaseModel):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: FiniteFloat = -1  # JSON could not hold an infinity

    def is_for(self, host: str) -> bool:
        return in_domains(host, [self.domain]) if self.domain.startswith(".") else host == self.domain


class _Entry(BaseModel):
    name: str
    value: str


class _Storage(BaseModel):
    origin: str
    localStorage: list[_Entry]


class _State(BaseModel):
    """Playwright's `storage_state`."""

    cookies: list[_SavedCookie]
    origins: list[_Storage] = []


def site_of(written: str) -> str:
    """Return the scheme, host and port that the user means. A bare host is https."""
    origin = origin_of(written if "://" in written else f"https://{written}")
    if not origin:
        raise UsageError("name the site by its address, such as https://wiki.example.com")
    return origin


def with_header(origin: str, name: str, value: str) -> Login:
    """Return a login that is one header. A Cookie header, as a browser's tools copy it, becomes its cookies."""
    value = value.strip().removeprefix(f"{name}:").strip()
    if not _NAME.fullmatch(name):
        raise UsageError("give only the header's name, such as Authorization; its value is asked for")
    if not value or not value.isascii() or not value.isprintable():
        raise UsageError(f"the value of {name} must be one line of printable ASCII")
    if name.lower() != "cookie":
        return Login(origin, headers={name: value})
    pairs = [pair.strip().partition("=") for pair in value.split(";") if pair.strip()]
    if not all(equals and _NAME.fullmatch(cookie) for cookie, equals, _ in pairs):
        raise UsageError("write cookies as NAME=VALUE; NAME=VALUE")
    return Login(origin, cookies=tuple(Cookie(cookie, content) for cookie, _, content in pairs))


def joined(origin: str, parts: list[Login], is_shared: bool) -> Login:
    """Return one login with all that the parts hold."""
    return Login(
        origin,
        headers={name: value for part in parts for name, value in part.headers.items()},
        cookies=tuple(cookie for part in parts for cookie in part.cookies),
        storage={name: value for part in parts for name, value in part.storage.items()},
        is_shared=is_shared,
    )


def from_state_file(origin: str, path: Path) -> Login:
    """Take one site's part of a browser state that Playwright saved."""
    try:
        return _from_state(origin, _State.model_validate_json(read_text(path)))
    except ValidationError:  # its text would show the secrets
        raise UsageError(f"{path} is not a browser state as Playwright saves one: JSON with `cookies`") from None


def from_browser(origin: str, settings: Settings, wait_for_user: Callable[[], object]) -> Login:
    """Open a window on a site, and keep what the site has stored once the user has signed in."""
    if problem := browser_problem(settings):
        raise UsageError(problem)
    from playwright.sync_api import Error, sync_playwright

    is_headless = settings.browser_headless and "browser_headless" in settings.model_fields_set
    options = launch_options(headless=is_headless, configured=settings.browser_path)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(proxy=_proxy_option(origin), **options).new_page()
            page.goto(origin)
            wait_for_user()
            state = page.context.storage_state()
    except Error as error:
        advice = "with no screen, use --header or --state"
        raise UsageError(f"the browser failed ({first_line(error.message)}); {advice}") from None
    return _from_state(origin, _State.model_validate(state))


def _proxy_option(url: str) -> Any:
    proxy = proxy_for(url)
    if proxy is None:
        return None
    user, password = credentials_of(proxy)
    return {"server": shown_proxy(proxy).replace("socks5h", "socks5"), "username": user, "password": password}


def _from_state(origin: str, state: _State) -> Login:
    own = [cookie for cookie in state.cookies if cookie.is_for(host_of(origin))]
    cookies = tuple(Cookie(cookie.name, cookie.value, cookie.path, cookie.expires) for cookie in own)
    entries = [entry for saved in state.origins if origin_of(saved.origin) == origin for entry in saved.localStorage]
    if not cookies and not entries:
        raise UsageError(f"the browser's state holds nothing for {origin}, so nothing was saved")
    return Login(origin, cookies=cookies, storage={entry.name: entry.value for entry in entries})
