"""What the engines share: one request, its refusal, and the reading of its results."""

from collections.abc import Mapping
from typing import Any

from pydantic import SecretStr

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import clip, one_line
from evidencekit.models.refusals import without_keys
from evidencekit.net.transport import Response, Transport
from research_assistant.sources.search import SearchResult

PAGE = 20  # results asked for: as many as the widest look reads
_MOST_RESULTS = 100


async def send(url: str, seconds: float, headers: Mapping[str, str] | None, payload: Any = None) -> Response | Failure:
    """GET, or POST a JSON payload, to a service that the operator configured."""
    transport = Transport()
    try:
        return await transport.send(url, seconds=seconds, headers=headers, payload=payload)
    finally:
        await transport.close()


def required(key: SecretStr | None, engine: str, setting: str) -> str:
    """Return an engine's key, or raise `UsageError`."""
    if key is None:
        raise UsageError(f"SEARCH_ENGINE={engine} needs {setting}")
    return key.get_secret_value()


def country_of(region: str) -> str:
    """Return the ISO code of a region's country. ddgs writes Britain as uk."""
    country = region.partition("-")[0].upper()
    return "GB" if country == "UK" else country


def field_of(value: Any, *path: str) -> Any:
    """Return what lies under these names in JSON, or None if it has another shape."""
    for name in path:
        if not isinstance(value, dict):
            return None
        value = value.get(name)
    return value


def refusal(engine: str, response: Response, said: Any, key: str, final: str | None) -> Failure:
    """Describe an error. `final` is its reason if asking again cannot help; otherwise the status decides."""
    by_status = response.failure()
    words = without_keys(one_line(str(said or "")), key)
    detail = clip(f"{engine} answered {response.status} {words}".strip(), 200)
    if final:
        return Failure(final, detail)
    reason = "rate_limited" if response.status == 429 else by_status.reason
    return Failure(reason, detail, by_status.transient, by_status.retry_after)


def results_in(engine: str, items: Any, url: str, snippet: str) -> list[SearchResult] | Failure:
    """Read an engine's results. `url` and `snippet` are what it calls those fields."""

    def text(item: dict[str, Any], name: str) -> str:
        return one_line(str(item.get(name) or ""))

    if not isinstance(items, list):
        return Failure("search_failed", f"{engine}'s answer was not a list of results", transient=True)
    usable = [item for item in items[:_MOST_RESULTS] if isinstance(item, dict) and item.get(url)]
    if items and not usable:
        return Failure("search_failed", f"none of {engine}'s results had an address to read")
    return [SearchResult(text(item, url), text(item, "title"), text(item, snippet)) for item in usable]
