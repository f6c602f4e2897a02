"""`watch add`, `edit`, `preview`, `keep`, `import` and `export`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.documents.reader import MAX_FILE_BYTES
from evidencekit.hosting.terminal import err, out, out_either, out_json, out_table
from research_assistant.ambient.setup.opml import export_opml
from research_assistant.ambient.setup.presets import with_preset
from research_assistant.cli.watching import wait, with_ambient
from research_assistant.domain.watch import Watch, WatchSpec
from research_assistant.services.ambient import AmbientService
from research_assistant.services.keeping import keep, tag_of
from research_assistant.services.specs import understood

_SHOWN_ITEMS = 40


def _fields(arguments: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    return {name: value for name, value in given.items() if name in WatchSpec.model_fields}


def _with_condition(done: str, watch: Watch) -> str:
    return f"{done}\nIt will notify when {understood(watch.spec)}." if watch.spec.when else done


@with_ambient
def add(ambient: AmbientService, arguments: Namespace) -> None:
    """Add a watch."""
    fields = with_preset(_fields(arguments))
    fields.setdefault("topic", fields.get("when"))
    if missing := [f"--{name}" for name in ("name", "topic") if fields.get(name) is None]:
        raise UsageError(f"the following arguments are required: {', '.join(missing)}")
    if vars(arguments).get("feed"):
        from research_assistant.services.watch_setup import WatchSetup

        fields |= {"target": wait(ambient, WatchSetup(ambient).feed_of(fields["target"])), "kind": "feed"}
    watch = ambient.add(**fields)
    done = f"Watching {watch.spec.name}. `watch check` looks now; `daemon` keeps looking."
    out_either(arguments.json, ambient.describe(watch), _with_condition(done, watch))


@with_ambient
def edit(ambient: AmbientService, arguments: Namespace) -> None:
    """Change the fields of a watch that were given."""
    watch = ambient.edit(arguments.name, None, **_fields(arguments))
    out_either(arguments.json, ambient.describe(watch), _with_condition(f"Changed {watch.spec.name}.", watch))


@with_ambient
def preview(ambient: AmbientService, arguments: Namespace) -> None:
    """Show what a watch would compare, without adding it."""
    from research_assistant.services.watch_setup import WatchSetup

    found = wait(ambient, WatchSetup(ambient).preview(**_fields(arguments)))
    if arguments.json:
        out_json(found)
        return
    items = found["items"][:_SHOWN_ITEMS]
    out(f"{found['title'] or found['target']}: {found['count']:,} items would be compared. The first {len(items)}:")
    out_table(["Kind", "Under", "Text"], [[item["role"], item["context"], item["text"]] for item in items])
    for value in found["values"]:
        out(f"Followed: {value['label'] or value['measure']} = {value['shown']}")
    for feed in found["feeds"]:
        out(f"Feed: {feed['url']} {feed['title']}")
    if found["understood"]:
        out(f"It would notify when {found['understood']}.{' That is so already.' if found['met'] else ''}")


@with_ambient
def keep_report(ambient: AmbientService, arguments: Namespace) -> None:
    """Keep a finished report up to date."""
    watches = wait(ambient, keep(ambient, arguments.run, arguments.every))
    report = watches[0].spec.report
    latest = ambient.kept.latest(report)
    lines = [f"Watching its sources, under the tag “{tag_of(report)}”. `daemon` keeps looking."]
    lines += [f"  {watch.spec.target} ({watch.problem or watch.health})" for watch in watches]
    if latest != report:
        lines.append(f"Its latest version: research-assistant show {latest}")
    described = [ambient.describe(watch) for watch in watches]
    out_either(arguments.json, {"latest": latest, "watches": described}, "\n".join(lines))


@with_ambient
def import_watches(ambient: AmbientService, arguments: Namespace) -> int:
    """Add the watches of a file that are not there yet, and exit with 1 if any was refused."""
    from research_assistant.ambient.setup.importing import read_folder, read_watches
    from research_assistant.services.watch_setup import WatchSetup

    path = Path(arguments.file)
    if not path.is_dir() and (not path.is_file() or path.stat().st_size > MAX_FILE_BYTES):
        raise UsageError(f"{path} is not a file of at most {MAX_FILE_BYTES >> 20} MB, nor a folder")
    report = WatchSetup(ambient).add_all(read_folder(path) if path.is_dir() else read_watches(path.read_bytes()))
    for line in [*(f"Skipped {each}" for each in report.skipped), *report.notes]:
        err(line)
    out_either(arguments.json, asdict(report), f"Added {len(report.added)} watches.")
    return 1 if report.skipped else 0


@with_ambient
def export(ambient: AmbientService, arguments: Namespace) -> None:
    """Write the watches as OPML."""
    text = export_opml([watch.spec for watch in ambient.watches()])
    if arguments.file:
        write_atomically(Path(arguments.file), text.encode())
    else:
        out(text)
