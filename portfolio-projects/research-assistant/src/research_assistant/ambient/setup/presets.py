"""Short targets for what people watch most: github:OWNER/NAME, pypi:NAME, npm:NAME, cargo:NAME and arxiv:QUERY."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from research_assistant.ambient.setup.imported import LONGEST_NAME

_REPOSITORY = re.compile(r"[A-Za-z0-9][\w.-]*/(?!\.+$)[\w.-]+")
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_ARXIV_FIELD = re.compile(r"\b(?:ti|au|abs|cat|all):")
_PAPERS = 50  # the newest

Fields = dict[str, Any]


def _releases(repository: str) -> Fields:
    if not _REPOSITORY.fullmatch(repository):
        raise UsageError("write a project as github:OWNER/NAME")
    topic = f"Security fixes and breaking changes in {repository.partition('/')[2]}"
    return {"target": f"https://github.com/{repository}/releases.atom", "kind": "feed", "topic": topic}


def _package(system: str, name: str) -> Fields:
    """One index, deps.dev, lists the versions of every kind of package in the same form."""
    if not _PACKAGE.fullmatch(name):
        raise UsageError(f"{name!r} is not the name of a package")
    target = f"https://api.deps.dev/v3/systems/{system}/packages/{quote(name, safe='')}"
    return {"target": target, "kind": "json", "topic": f"New versions of {name}", "when": "a new version"}


def _papers(query: str) -> Fields:
    if not query:
        raise UsageError('write a query as "arxiv:WORDS", or in arXiv\'s own form, such as arxiv:cat:cs.IR')
    search = query if _ARXIV_FIELD.search(query) else " AND ".join(f"all:{word}" for word in query.split())
    asked = urlencode({"search_query": search, "sortBy": "submittedDate", "max_results": _PAPERS})
    return {"target": f"https://export.arxiv.org/api/query?{asked}", "kind": "feed", "topic": query, "every": "1d"}


PRESETS: dict[str, Callable[[str], Fields]] = {
    "github": _releases,
    "pypi": partial(_package, "pypi"),
    "npm": partial(_package, "npm"),
    "cargo": partial(_package, "cargo"),
    "arxiv": _papers,
}


def with_preset(fields: Fields) -> Fields:
    """Expand a preset into a watch's fields. Whatever else the user gave stands."""
    preset, colon, rest = str(fields.get("target", "")).partition(":")
    if not colon or preset not in PRESETS or fields.get("kind") == "search":
        return fields
    expanded = {"name": clip(rest.strip(), LONGEST_NAME), **PRESETS[preset](rest.strip())}
    given = {name: value for name, value in fields.items() if value and name not in ("target", "kind")}
    return {**expanded, **given}
