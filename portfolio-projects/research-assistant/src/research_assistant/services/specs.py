"""Check a watch before it is stored, so that a mistake is reported now and not at three in the morning."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector
from pydantic import ValidationError

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import has_words, one_line, printable
from research_assistant.ambient.schedule import Schedule
from research_assistant.domain.places import is_url
from research_assistant.domain.watch import WatchSpec
from research_assistant.services.intake import locate

_NESTED_REPEAT = re.compile(r"[*+}]\)*\)[*+{]")
_LONGEST_PATTERN = 500


def checked_spec(fields: dict[str, Any], readable: list[str] | None) -> WatchSpec:
    """Return a watch as it will be stored, or raise `UsageError`. A remote caller may name only `readable` folders."""
    try:
        spec = WatchSpec(**fields)
    except ValidationError as error:
        raise UsageError("; ".join(f"{item['loc'][0]}: {item['msg']}" for item in error.errors())) from None
    _tidy(spec)
    for name in ("name", "topic", "target"):
        if not has_words(getattr(spec, name)):
            raise UsageError(f"a watch needs a {name}")
    Schedule(spec.every, datetime.now(UTC), UTC)  # it raises if it cannot be read
    if spec.kind != "search":
        spec.target = locate(spec.target, readable)
        if not is_url(spec.target) and not Path(spec.target).is_file():
            raise UsageError(f"{spec.target} is a folder; watch one file")
    _try_filters(spec)
    if spec.agency != "tell" and not spec.action:
        raise UsageError(f"agency {spec.agency} needs an action: a folder or webhook to publish major changes to")
    return spec


def _tidy(spec: WatchSpec) -> None:
    for name in ("name", "topic", "every", "selector"):
        setattr(spec, name, one_line(getattr(spec, name)))
    for name in ("target", "action"):  # the spaces inside a path matter
        setattr(spec, name, printable(getattr(spec, name)).strip())


def _try_filters(spec: WatchSpec) -> None:
    try:
        if spec.selector:
            CSSSelector(spec.selector, translator="html")(etree.Element("html"))
        for ignored in spec.ignore:
            re.compile(ignored)
    except (SelectorError, etree.XPathError, re.error, ValueError, OverflowError, RecursionError) as error:
        raise UsageError(f"bad selector or ignore pattern: {error}") from None
    for ignored in spec.ignore:
        if _NESTED_REPEAT.search(ignored) or len(ignored) > _LONGEST_PATTERN:
            problem = "is too long, or repeats a repetition, which can take for ever"
            raise UsageError(f"the ignore pattern {ignored[:60]!r} {problem}")
