"""The browser tool's public face. Importing this does not import Playwright."""

import atexit
import importlib.util
import sys
import threading

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure
from evidencekit.language.injection import scan_injection
from evidencekit.net.chromium import HOW_TO_INSTALL, find_chromium
from evidencekit.net.policy import AddressPolicy
from research_assistant.browser.job import BrowserOptions, Job
from research_assistant.browser.safety import DEFAULT_ALLOWED_DOMAINS, Scope, check_url_allowed, is_sensitive_url
from research_assistant.browser.tool import BrowserTool as _BrowserTool
from research_assistant.browser.tool import format_evidence_for_prompt
from research_assistant.config import Settings

__all__ = [
    "DEFAULT_ALLOWED_DOMAINS",
    "BrowserTool",
    "Evidence",
    "Job",
    "browser_problem",
    "check_url_allowed",
    "format_evidence_for_prompt",
    "get_browser_tool",
    "is_sensitive_url",
    "job_for",
    "scan_injection",
    "wanted_browser",
]

_tool: "BrowserTool | None" = None
_tool_lock = threading.Lock()


def job_for(settings: Settings, policy: AddressPolicy | None = None) -> Job:
    """The limits of one job. Private hosts that are allowed at all are on the default allowlist too."""
    policy = policy or AddressPolicy(tuple(settings.allow_private_hosts))
    given = [host for host in policy.allowed_private if host not in settings.allow_private_hosts]
    allowlist = settings.browser_domain_allowlist or [*DEFAULT_ALLOWED_DOMAINS, *settings.allow_private_hosts]
    scope = Scope((*allowlist, *given), policy, tuple(settings.browser_cdn_hosts))
    return Job(scope, settings.research_home / "screenshots", settings.browser_max_steps, settings.browser_page_timeout)


class BrowserTool(_BrowserTool):
    """One Chromium, started by the first job. Close it, or use `async with`; `get_browser_tool` shares one."""

    def __init__(self, settings: Settings | None = None) -> None:
        chosen = settings or Settings.load()
        super().__init__(BrowserOptions(chosen.browser_headless, chosen.browser_path), lambda: job_for(chosen))


def browser_problem(settings: Settings) -> str | None:
    if importlib.util.find_spec("playwright") is None:
        return f"Playwright is not installed; {HOW_TO_INSTALL}"
    return None if find_chromium(settings.browser_path) else f"no browser was found; {HOW_TO_INSTALL}"


def get_browser_tool(settings: Settings | None = None) -> BrowserTool | None:
    """The process's one tool; None when the browser is off, or (with a message) cannot be had."""
    global _tool
    settings = settings or Settings.load()
    if not settings.enable_browser:
        return None
    if problem := browser_problem(settings):
        print(f"The browser is unavailable: {problem}", file=sys.stderr)
        return None
    with _tool_lock:
        if _tool is None:
            _tool = BrowserTool(settings)
            atexit.register(_tool.shut_down)
        return _tool


def wanted_browser(settings: Settings) -> BrowserTool | Failure:
    """The shared tool for a job that asks for it, whatever ENABLE_BROWSER says; or why there is none."""
    problem = browser_problem(settings)
    tool = None if problem else get_browser_tool(settings.model_copy(update={"enable_browser": True}))
    return tool or Failure("needs_browser", problem or "")
