"""The process's one browser, and the limits of a job in it. Importing this does not import Playwright."""

import atexit
import importlib.util
import sys
import threading

from evidencekit.core.outcomes import Failure
from evidencekit.net.chromium import HOW_TO_INSTALL, find_chromium
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings
from research_assistant.services.wiring.network import address_policy
from research_assistant.services.wiring.storage import screenshot_folder
from research_assistant.sources.browser import tool
from research_assistant.sources.browser.job import BrowserOptions, Job
from research_assistant.sources.browser.safety import DEFAULT_ALLOWED_DOMAINS, Scope

_tool: "BrowserTool | None" = None
_tool_lock = threading.Lock()


def job_for(settings: Settings, policy: AddressPolicy | None = None) -> Job:
    """Return the limits of one job. Private hosts that are allowed at all are on the default allowlist too."""
    policy = policy or address_policy(settings)
    given = [host for host in policy.allowed_private if host not in settings.allow_private_hosts]
    allowlist = settings.browser_domain_allowlist or [*DEFAULT_ALLOWED_DOMAINS, *settings.allow_private_hosts]
    scope = Scope((*allowlist, *given), policy, tuple(settings.browser_cdn_hosts))
    return Job(scope, screenshot_folder(settings), settings.browser_max_steps, settings.browser_page_timeout)


class BrowserTool(tool.BrowserTool):
    """One Chromium, started by the first job. Close it, or use `async with`; `get_browser_tool` shares one."""

    def __init__(self, settings: Settings | None = None) -> None:
        chosen = settings or Settings.load()
        options = BrowserOptions(chosen.browser_headless, chosen.browser_path)
        super().__init__(options, lambda: job_for(chosen))


def browser_problem(settings: Settings) -> str | None:
    """Say why there can be no browser, if so."""
    if importlib.util.find_spec("playwright") is None:
        return f"Playwright is not installed; {HOW_TO_INSTALL}"
    if not find_chromium(settings.browser_path):
        return f"no browser was found; {HOW_TO_INSTALL}"
    return None


def get_browser_tool(settings: Settings | None = None) -> BrowserTool | None:
    """Return the shared tool; None when the browser is off, or (with a message) cannot be had."""
    settings = settings or Settings.load()
    if not settings.enable_browser:
        return None
    shared = wanted_browser(settings)
    if isinstance(shared, Failure):
        print(f"The browser is unavailable: {shared.detail}", file=sys.stderr)
        return None
    return shared


def wanted_browser(settings: Settings) -> BrowserTool | Failure:
    """Return the shared tool for a job that asks for it, whatever ENABLE_BROWSER says; or why there is none."""
    global _tool
    if problem := browser_problem(settings):
        return Failure("needs_browser", problem)
    with _tool_lock:
        if _tool is None:
            _tool = BrowserTool(settings)
            atexit.register(_tool.shut_down)
        return _tool
