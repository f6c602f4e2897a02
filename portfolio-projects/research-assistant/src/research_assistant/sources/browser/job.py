"""One job's limits and helpers, and its record of what went wrong."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.core.outcomes import Failure, Unread
from evidencekit.models.local.models import LocalModels
from research_assistant.sources.browser.safety import Scope


@dataclass(frozen=True)
class BrowserOptions:
    """Which browser to start, and how."""

    headless: bool = True
    path: str | None = None


@dataclass
class Job:
    """One piece of browsing. The tool fills in its lists as it goes."""

    scope: Scope
    screenshots: Path
    max_steps: int = 12
    page_timeout: float = 15
    models: LocalModels | None = None
    choose: Callable[[str, list[str]], Awaitable[int | None]] | None = None  # a model picks the next move
    see: Callable[[bytes], Awaitable[str | Failure]] | None = None  # a vision model reads a screenshot

    read: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    blocked: set[str] = field(default_factory=set)  # hosts, or sensitive addresses
    stopped: list[Unread] = field(default_factory=list)  # where browsing ended early, and why
    flagged: list[str] = field(default_factory=list)  # pages that hold instructions aimed at an agent
