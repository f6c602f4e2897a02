"""One watch of another program's, as it would be added here."""

from dataclasses import dataclass, field
from typing import Any

from evidencekit.core.text import clip

LONGEST_NAME = 80


@dataclass
class Imported:
    """The fields of a `WatchSpec`, and what became of the rest."""

    fields: dict[str, Any]
    paused: bool = False
    left_out: list[str] = field(default_factory=list)  # its settings that were not carried over
    refused: str = ""  # why it cannot be a watch at all


def named(target: str, title: object) -> dict[str, Any]:
    """Return a watch's target, with its title or else its address as both name and topic."""
    name = str(title or target.partition("://")[2] or target)
    return {"name": clip(name, LONGEST_NAME), "target": target, "topic": name}


def line_with(pattern: str) -> str:
    """Return an ignore pattern for a whole line, as both programs drop one. A leading (?i) stays in front."""
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    return f"{flags}^.*(?:{pattern.removeprefix(flags)}).*"
