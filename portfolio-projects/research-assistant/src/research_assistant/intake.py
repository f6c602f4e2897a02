"""Check a request before anything is stored, and make its paths mean the same from any folder."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import ValidationError

from evidencekit.core.outcomes import UsageError
from evidencekit.net.policy import host_of, parse_url
from research_assistant.records import Request
from research_assistant.store.runs import Run


def make_request(**fields: Any) -> Request:
    try:
        return Request(**fields)
    except ValidationError as error:
        problems = (item["msg"].removeprefix("Value error, ") for item in error.errors())
        raise UsageError("; ".join(problems)) from None


def locate(source: str, readable: list[str] | None = None) -> str:
    """A URL as it is, or the real path of something that exists and that the caller may read."""
    if source.lower().startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    elif re.match(r"[a-z][a-z0-9+.-]+://", source, re.I):
        if parse_url(source) is None:
            raise UsageError(f"{source} is not a well-formed http or https address")
        return source
    try:
        path = Path(os.path.expanduser(source)).resolve()  # noqa: PTH111 (Path.expanduser raises on ~nobody)
        exists = bool(source) and path.exists()
    except (OSError, ValueError, RuntimeError):
        raise UsageError(f"{source!r} is not a usable path") from None
    if readable is not None and not any(path.is_relative_to(Path(root).resolve()) for root in readable):
        raise UsageError(f"{source} is outside the folders that the operator allows (ALLOWED_FOLDERS)")
    if not exists:
        hint = (
            "; for a site, start with https://" if re.match(r"[\w-]+(\.[\w-]+)*\.(com|org|net|io|cn)\b", source) else ""
        )
        raise UsageError(f"no such file or folder: {source}{hint}")
    return str(path)


def publish_target(target: str | None, readable: list[str] | None = None) -> str | None:
    """A remote caller may name only a folder that it could read. Webhooks are the operator's to choose."""
    if not target:
        return None
    if "://" not in target and "\0" not in target:
        return str(Path(target).absolute()) if readable is None else locate(target, readable)
    if readable is not None:
        raise UsageError("over the API and MCP, publishing takes an allowed folder; add webhooks from the command line")
    if parse_url(target) is None:
        raise UsageError("publishing takes a folder, or an http or https address")
    return target


def checked(request: Request, earlier: Run | None) -> Request:
    update: dict[str, Any] = {}
    sources = request.sources
    if earlier:
        if earlier.result is None:
            raise UsageError(f"run {earlier.run_id} has no report to follow up: it is {earlier.status}")
        update = {"follow_up": earlier.run_id}
        if not sources and not request.web:
            kept = earlier.request.sources
            sources = [source for source in kept if parse_url(source) or Path(source).exists()] or kept
            for name in ("web", "include_domains", "exclude_domains", "browser"):
                update[name] = getattr(request, name) or getattr(earlier.request, name)
    for domain in [*request.include_domains, *request.exclude_domains]:
        if not host_of(domain if "://" in domain else f"http://{domain.lstrip('*.')}") or " " in domain:
            raise UsageError(f"{domain!r} is not a domain name")
    if (request.dry_run or request.approval) and not request.publish:
        raise UsageError("--dry-run and --approval need --publish")
    update["publish"] = publish_target(request.publish, request.readable)
    if request.reports_dir is not None:
        update["reports_dir"] = str(Path(request.reports_dir).absolute())
    update["sources"] = list(dict.fromkeys(locate(source, request.readable) for source in sources))
    return request.model_copy(update=update)
