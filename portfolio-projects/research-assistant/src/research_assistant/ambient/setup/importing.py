"""Read other programs' lists of watches: OPML, changedetection.io's backup or data folder, and urlwatch's jobs."""

import io
import json
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.core.text import clip
from evidencekit.documents.formats import MAX_TEXT_BYTES
from research_assistant.ambient.setup.opml import read_opml

_LONGEST_NAME = 80
_OWN_FILES = ("changedetection.json", "url-watches.json", "watch.json", "tag.json")
_UNITS = {"weeks": "w", "days": "d", "hours": "h", "minutes": "m", "seconds": "s"}
_NOT_CSS = ("/", "xpath:", "xpath1:", "json:", "jq:", "jqraw:")
_AS_PATTERN = re.compile(r"/(.+)/(i?)")
# Settings that change what is fetched or compared, and that have no counterpart here.
_LOST_OF_CHANGEDETECTION = (
    *("headers", "body", "browser_steps", "subtractive_selectors", "extract_text", "conditions", "notification_urls"),
    *("extract_lines_containing", "webdriver_js_execute_code"),
)
_LOST_OF_URLWATCH = ("headers", "cookies", "data", "method", "diff_filter")
_DONE_ANYWAY = ("html2text", "strip", "striplines", "beautify", "pdf2text", "format-json", "pretty-xml", "sort")
_URLWATCH_SELECTORS = {"css": "{}", "element-by-id": "#{}", "element-by-class": ".{}", "element-by-tag": "{}"}


@dataclass
class Imported:
    """One watch of another program's."""

    fields: dict[str, Any]
    paused: bool = False
    left_out: list[str] = field(default_factory=list)  # its settings that were not carried over
    refused: str = ""  # why it cannot be a watch at all


def read_watches(data: bytes) -> list[Imported]:
    """Read a file of any of the three kinds, or raise `UsageError`."""
    try:
        if data.startswith(b"PK"):
            return _of_changedetection(_files_in_backup(data))
        text = decode(data, None).lstrip()
        if text.startswith("<"):
            return [Imported(fields) for fields in read_opml(data)]
        if text.startswith("{") and '"watching"' in text:
            return _of_changedetection({"url-watches.json": data})
        jobs = [job for job in yaml.safe_load_all(text) if job is not None]
        if not jobs or not all(isinstance(job, dict) and {"url", "navigate", "command"} & set(job) for job in jobs):
            raise UsageError("this is neither OPML, nor changedetection.io's backup, nor urlwatch's urls.yaml")
        return [_of_urlwatch(job) for job in jobs]
    except (UnreadableError, yaml.YAMLError, zipfile.BadZipFile, ValueError, RecursionError) as error:
        raise UsageError(f"the file cannot be read: {error}") from None
    except (AttributeError, TypeError, KeyError) as error:
        raise UsageError(f"a setting in the file has a form that its program never writes ({error})") from None


def read_folder(folder: Path) -> list[Imported]:
    """Read changedetection.io's data folder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted([*folder.glob("*.json"), *folder.glob("*/*.json")]):
            if path.name in _OWN_FILES:
                archive.write(path, path.relative_to(folder))
    return read_watches(packed.getvalue())


def _files_in_backup(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        wanted = [each for each in archive.infolist() if Path(each.filename).name in _OWN_FILES]
        if sum(each.file_size for each in wanted) > 10 * MAX_TEXT_BYTES:
            raise UsageError(f"its settings unpack to over {10 * MAX_TEXT_BYTES >> 20} MB")
        return {each.filename: archive.read(each) for each in wanted}


def _of_changedetection(files: dict[str, bytes]) -> list[Imported]:
    """Older versions keep all in one file, and newer ones a folder for each watch and each tag."""
    settings: dict[str, Any] = {}
    watches: dict[str, Any] = {}
    tags: dict[str, Any] = {}
    has_folders = any(name.endswith("watch.json") for name in files)
    for name, data in files.items():
        path, content = Path(name), json.loads(decode(data, None))
        if path.name in ("watch.json", "tag.json"):
            (watches if path.name == "watch.json" else tags)[path.parent.name] = content
        elif path.name == "changedetection.json" or not has_folders:
            settings = content.get("settings", {})
            watches |= content.get("watching", {})
            tags |= settings.get("application", {}).get("tags", {})
    if not watches:
        raise UsageError("it holds no watch of changedetection.io's")
    return [_one_of_changedetection(watch, tags, settings) for watch in watches.values()]


def _one_of_changedetection(watch: dict[str, Any], tags: dict[str, Any], settings: dict[str, Any]) -> Imported:
    url = str(watch["url"]).removeprefix("source:")
    filters = watch.get("include_filters") or list(filter(None, [watch.get("css_filter")]))
    own_interval = None if watch.get("time_between_check_use_default") else _interval(watch)
    ignored = [*(watch.get("ignore_text") or []), *settings.get("application", {}).get("global_ignore_text", [])]
    fields = {
        **_named(url, watch.get("title") or watch.get("page_title")),
        "every": own_interval or _interval(settings.get("requests", {})) or "6h",
        "selector": ", ".join(each for each in filters if not each.startswith(_NOT_CSS)),
        "ignore": [_line_with(text) for text in ignored if text.strip()],
        "browser": watch.get("fetch_backend") == "html_webdriver",
        "tags": [tags[key]["title"] for key in watch.get("tags") or [] if key in tags] or _split(watch.get("tag")),
        "when": " or ".join(_conditions(watch)) or watch.get("llm_intent") or "",
    }
    left_out = [name for name in _LOST_OF_CHANGEDETECTION if watch.get(name)]
    left_out += [f"the filter {each}" for each in filters if each.startswith(_NOT_CSS)]
    left_out += [f"the trigger {each}" for each in watch.get("trigger_text") or [] if _AS_PATTERN.fullmatch(each)]
    refused = "" if watch.get("method", "GET") == "GET" else "only GET requests can be watched"
    return Imported(fields, bool(watch.get("paused")), left_out, refused)


def _conditions(watch: dict[str, Any]) -> Iterable[str]:
    yield from (f'contains "{text}"' for text in watch.get("trigger_text") or [] if not _AS_PATTERN.fullmatch(text))
    yield from (f'lacks "{text}"' for text in watch.get("text_should_not_be_present") or [])
    if watch.get("processor") != "restock_diff":
        return
    limits = watch.get("restock_settings") or {}
    yield "back in stock"
    if limits.get("price_change_min"):
        yield f"price < {limits['price_change_min']}"
    if limits.get("price_change_max"):
        yield f"price > {limits['price_change_max']}"
    if not (limits.get("price_change_min") or limits.get("price_change_max")):
        yield "the price changes"


def _interval(settings: dict[str, Any]) -> str:
    parts = settings.get("time_between_check") or {}
    return "".join(f"{parts[name]}{unit}" for name, unit in _UNITS.items() if parts.get(name))


def _line_with(text: str) -> str:
    """Both programs drop the whole line that holds an ignored text."""
    as_pattern = _AS_PATTERN.fullmatch(text)
    return f"(?i)^.*(?:{as_pattern[1] if as_pattern else re.escape(text)}).*"


def _split(tags: str | None) -> list[str]:
    return [tag.strip() for tag in (tags or "").split(",") if tag.strip()]


def _named(target: str, title: object) -> dict[str, Any]:
    name = str(title or target.partition("://")[2] or target)
    return {"name": clip(name, _LONGEST_NAME), "target": target, "topic": name}


def _of_urlwatch(job: dict[str, Any]) -> Imported:
    if "command" in job:
        return Imported(_named(str(job["command"]), job.get("name")), refused="a shell command cannot be watched")
    fields = _named(str(job.get("url") or job["navigate"]), job.get("name"))
    fields |= {"browser": "navigate" in job, "tags": list(job.get("tags") or []), "ignore": []}
    imported = Imported(fields, not job.get("enabled", True), [name for name in _LOST_OF_URLWATCH if job.get(name)])
    for name, value in _filters(job.get("filter") or []):
        if name in _URLWATCH_SELECTORS:
            selector = _URLWATCH_SELECTORS[name].format(_option(value, "selector"))
            fields["selector"] = f"{fields.get('selector', '')} {selector}".strip()
        elif name == "grepi":
            fields["ignore"].append(f"^.*(?:{_option(value, 're')}).*")
        elif name == "re.sub":
            fields["ignore"].append(_option(value, "pattern"))
        elif name not in _DONE_ANYWAY:
            imported.left_out.append(f"the filter {name}")
    return imported


def _filters(given: str | list[Any]) -> list[tuple[str, Any]]:
    """Return each filter's name and option. Older files write them in one string, as "css:#price,html2text"."""
    if isinstance(given, str):
        return [(part.partition(":")[0], part.partition(":")[2]) for part in given.split(",")]
    return [(each, "") if isinstance(each, str) else next(iter(each.items())) for each in given]


def _option(value: Any, name: str) -> str:
    return str(value[name] if isinstance(value, dict) else value)
