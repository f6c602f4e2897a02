"""urlwatch's jobs."""

from typing import Any

from research_assistant.ambient.setup.imported import Imported, line_with, named

_LOST = ("headers", "cookies", "data", "method", "diff_filter")
_DONE_ANYWAY = ("html2text", "strip", "striplines", "beautify", "pdf2text", "format-json", "pretty-xml", "sort")
_SELECTORS = {"css": "{}", "element-by-id": "#{}", "element-by-class": ".{}", "element-by-tag": "{}"}


def is_a_job(document: object) -> bool:
    """Say whether one document of a YAML file is a job."""
    return isinstance(document, dict) and bool({"url", "navigate", "command"} & set(document))


def watch_of(job: dict[str, Any]) -> Imported:
    """Return a job as a watch."""
    if "command" in job:
        return Imported(named(str(job["command"]), job.get("name")), refused="a shell command cannot be watched")
    fields = named(str(job.get("url") or job["navigate"]), job.get("name"))
    fields |= {"browser": "navigate" in job, "tags": list(job.get("tags") or []), "ignore": [], "selector": ""}
    imported = Imported(fields, not job.get("enabled", True), [name for name in _LOST if job.get(name)])
    for name, option in _filters(job.get("filter") or []):
        _apply(name, option, imported)
    return imported


def _apply(name: str, option: Any, imported: Imported) -> None:
    fields = imported.fields
    settings = option if isinstance(option, dict) else {}
    if name in _SELECTORS:
        inner = _SELECTORS[name].format(settings.get("selector", option))
        fields["selector"] = _inside(fields["selector"], inner)
        imported.left_out += [f"the filter {name}'s {key}" for key in settings if key != "selector"]
    elif name == "grepi":
        fields["ignore"].append(line_with(str(settings.get("re", option))))
    elif name == "re.sub" and "\\" not in str(settings.get("repl", "")):  # with a group, it picks a value out
        fields["ignore"].append(str(settings.get("pattern", option)))
    elif name not in _DONE_ANYWAY:
        imported.left_out.append(f"the filter {name}")


def _inside(outer: str, inner: str) -> str:
    """Each filter works on what the one before has left."""
    if not outer:
        return inner
    return ", ".join(f"{around.strip()} {part.strip()}" for around in outer.split(",") for part in inner.split(","))


def _filters(given: str | list[Any]) -> list[tuple[str, Any]]:
    """Return each filter's name and option. Older files write them in one string, as "css:#price,html2text"."""
    if isinstance(given, str):
        return [(part.partition(":")[0], part.partition(":")[2]) for part in given.split(",")]
    return [pair for each in given for pair in ({each: ""} if isinstance(each, str) else each).items()]
