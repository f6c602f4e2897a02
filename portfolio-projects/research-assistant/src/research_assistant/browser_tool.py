"""The browser tool, for use without a research run. Importing this does not import Playwright."""

from evidencekit.core.evidence import Evidence
from evidencekit.language.injection import scan_injection
from research_assistant.services.wiring.browser import (
    BrowserTool,
    browser_problem,
    get_browser_tool,
    job_for,
    wanted_browser,
)
from research_assistant.sources.browser.job import Job
from research_assistant.sources.browser.safety import DEFAULT_ALLOWED_DOMAINS, check_url_allowed, is_sensitive_url
from research_assistant.sources.browser.tool import format_evidence_for_prompt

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
