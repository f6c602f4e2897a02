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
from evidencekit.core.text import printable, squeeze
from evidencekit.net.policy import parse_url
from research_assistant.ambient.model import WatchSpec
from research_assistant.ambient.schedule import Schedule
from research_assistant.intake import locate

_NESTED_REPEAT = re.compile(r"[*+}]\)*\)[*+{]")


def checked_spec(fields: dict[str, Any], readable: list[str] | None) -> WatchSpec:
    """`readable` marks a remote caller, who may name only those folders."""
    try:
        spec = WatchSpec(**fields)
    except ValidationError as error:
        raise UsageError("; ".join(f"{item['loc'][0]}: {item['msg']}" for item in error.errors())) from None
    for name in ("name", "topic", "target", "every", "selector", "action"):
        value = printable(getattr(spec, name))
        setattr(spec, name, value.strip() if name in ("target", "action") else squeeze(value))
    for name in ("name", "topic", "target"):
        if not any(character.isalnum() for character in getattr(spec, name)):
            raise UsageError(f"a watch needs a {name}")
    Schedule(spec.every, datetime.now(UTC), UTC)
    if spec.kind != "search":
        spec.target = locate(spec.target, readable)
        if parse_url(spec.target) is None and not Path(spec.target).is_file():
            raise UsageError(f"{spec.target} is a folder; watch one file")
    try:
        if spec.selector:
            CSSSelector(spec.selector, translator="html")(etree.Element("html"))
        for pattern in spec.ignore:
            re.compile(pattern)
            if _NESTED_REPEAT.search(pattern) or len(pattern) > 500:
                raise UsageError(
                    f"the ignore pattern {pattern[:60]!r} is too long, or repeats a repetition, which can take for ever"
                )
    except (SelectorError, etree.XPathError, re.error, ValueError, OverflowError, RecursionError) as error:
        raise UsageError(f"bad selector or ignore pattern: {error}") from None
    if spec.agency != "tell" and not spec.action:
        raise UsageError(f"agency {spec.agency} needs an action: a folder or webhook to publish major changes to")
    return spec
