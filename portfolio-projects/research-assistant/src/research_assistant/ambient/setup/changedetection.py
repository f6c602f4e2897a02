"""changedetection.io's watches. Older versions keep all in one file, and newer ones a folder for each watch and tag."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.setup.imported import Imported, line_with, named

FILES = ("changedetection.json", "url-watches.json", "watch.json", "tag.json", "restock_diff.json")
_UNITS = {"weeks": "w", "days": "d", "hours": "h", "minutes": "m", "seconds": "s"}
_NOT_CSS = ("/", "xpath:", "xpath1:", "json:", "jq:", "jqraw:")
_AS_PATTERN = re.compile(r"/(.+)/[a-z]*")
_FROM_TAGS = ("include_filters", "ignore_text", "trigger_text", "text_should_not_be_present", "subtractive_selectors")
# Settings that change what is fetched, compared or told, and that have no counterpart here.
_LOST = (
    *("headers", "body", "browser_steps", "subtractive_selectors", "extract_text", "conditions", "notification_urls"),
    *("extract_lines_containing", "webdriver_js_execute_code", "llm_intent"),
)

Fields = dict[str, Any]


def watches_in(files: dict[str, bytes]) -> list[Imported]:
    """Read its files, given by their paths inside its data folder."""
    settings: Fields = {}
    by_name: dict[str, Fields] = {"watch.json": {}, "tag.json": {}, "restock_diff.json": {}}  # each by its folder
    has_folders = any(name.endswith("watch.json") for name in files)
    for name, data in files.items():
        path, content = Path(name), json.loads(decode(data, None))
        if path.name in by_name:
            by_name[path.name][path.parent.name] = content
        elif path.name == "changedetection.json" or not has_folders:
            settings = content.get("settings", {})
            by_name["watch.json"] |= content.get("watching", {})
            by_name["tag.json"] |= settings.get("application", {}).get("tags", {})
    if not by_name["watch.json"]:
        raise UsageError("it holds no watch of changedetection.io's")
    found = []
    for key, watch in by_name["watch.json"].items():
        tags = [by_name["tag.json"][tag] for tag in watch.get("tags") or [] if tag in by_name["tag.json"]]
        limits = by_name["restock_diff.json"].get(key, {}).get("restock_diff") or watch.get("restock_settings") or {}
        found.append(_watch_of(_with_inherited(watch, tags, settings.get("application", {})), limits, settings))
    return found


def _with_inherited(watch: Fields, tags: list[Fields], application: Fields) -> Fields:
    """A watch also takes the filters of its tags, and those of the whole program."""
    merged = dict(watch)
    for name in _FROM_TAGS:
        lists = [watch.get(name), *(tag.get(name) for tag in tags), application.get(f"global_{name}")]
        merged[name] = [each for listed in lists for each in listed or [] if each.strip()]
    if watch.get("fetch_backend", "system") == "system":
        merged["fetch_backend"] = application.get("fetch_backend")
    merged["tags"] = [tag["title"] for tag in tags] or (watch.get("tag") or "").split(",")
    return merged


def _watch_of(watch: Fields, limits: Fields, settings: Fields) -> Imported:
    filters = watch["include_filters"] or list(filter(None, [watch.get("css_filter")]))
    own_interval = "" if watch.get("time_between_check_use_default") else _interval(watch)
    when, lost_triggers = _condition(watch, limits)
    fields = {
        **named(str(watch["url"]).removeprefix("source:"), watch.get("title") or watch.get("page_title")),
        "every": own_interval or _interval(settings.get("requests", {})) or "6h",
        "selector": ", ".join(each for each in filters if not each.startswith(_NOT_CSS)),
        "ignore": [line_with(f"(?i){_as_pattern(text)}") for text in watch["ignore_text"]],
        "browser": watch.get("fetch_backend") == "html_webdriver",
        "tags": watch["tags"],
        "when": when,
    }
    left_out = [name for name in _LOST if watch.get(name)]
    left_out += [f"the filter {each}" for each in filters if each.startswith(_NOT_CSS)]
    left_out += [f"the trigger {each}" for each in lost_triggers]
    refused = "" if watch.get("method", "GET") == "GET" else "only GET requests can be watched"
    return Imported(fields, bool(watch.get("paused")), left_out, refused)


def _condition(watch: Fields, limits: Fields) -> tuple[str, list[str]]:
    """Return the condition, and the triggers that it could not hold."""
    triggers, blockers = watch["trigger_text"], watch["text_should_not_be_present"]
    lost = [text for text in (*triggers, *blockers) if _AS_PATTERN.fullmatch(text) or '"' in text]
    any_of = [f'contains "{text}"' for text in triggers if text not in lost]
    any_of += _restock_rules(limits) if watch.get("processor") == "restock_diff" else []
    all_of = [f'lacks "{text}"' for text in blockers if text not in lost]
    if len(any_of) > 1:
        return " or ".join(any_of), list(dict.fromkeys([*lost, *blockers]))
    return " and ".join([*any_of, *all_of]), lost


def _restock_rules(limits: Fields) -> Iterator[str]:
    if limits.get("in_stock_processing") != "off":
        yield "back in stock"
    if lowest := limits.get("price_change_min"):
        yield f"price < {lowest}"
    if highest := limits.get("price_change_max"):
        yield f"price > {highest}"
    if not (lowest or highest) and limits.get("follow_price_changes", True):
        yield "the price changes"


def _interval(settings: Fields) -> str:
    parts = settings.get("time_between_check") or {}
    return "".join(f"{parts[name]}{unit}" for name, unit in _UNITS.items() if parts.get(name))


def _as_pattern(text: str) -> str:
    between_slashes = _AS_PATTERN.fullmatch(text)
    return between_slashes[1] if between_slashes else re.escape(text)
