"""`watch`, `inbox` and `daemon`."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from evidencekit.documents.formats import MAX_TEXT_BYTES
from evidencekit.hosting.terminal import err, out, out_json, out_markdown, out_table
from research_assistant.ambient.model import Shift, WatchSpec
from research_assistant.ambient.opml import export_opml, read_opml
from research_assistant.ambient_service import AmbientService
from research_assistant.service import ResearchService

T = TypeVar("T")


def _ambient(command: Callable[[AmbientService, Namespace], int | None]) -> Callable[[Namespace], int]:
    @wraps(command)
    def run(arguments: Namespace) -> int:
        with ResearchService() as service:
            return command(AmbientService(service), arguments) or 0

    return run


def _wait(ambient: AmbientService, work: Coroutine[Any, Any, T]) -> T:
    async def closing() -> T:
        try:
            return await work
        finally:
            await ambient.close()

    return asyncio.run(closing())


def _fields(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name in WatchSpec.model_fields if (value := getattr(arguments, name, None)) is not None}


@_ambient
def add(ambient: AmbientService, arguments: Namespace) -> None:
    watch = ambient.add(**_fields(arguments))
    done = f"Watching {watch.spec.name}. `watch check` looks now; `daemon` keeps looking."
    out_json(ambient.describe(watch)) if arguments.json else out(done)


@_ambient
def edit(ambient: AmbientService, arguments: Namespace) -> None:
    watch = ambient.edit(arguments.name, None, **_fields(arguments))
    out_json(ambient.describe(watch)) if arguments.json else out(f"Changed {watch.spec.name}.")


@_ambient
def listing(ambient: AmbientService, arguments: Namespace) -> None:
    watches = [ambient.describe(watch) for watch in ambient.store.all()]
    if arguments.json:
        out_json(watches)
    elif watches:
        rows = ([w["name"], f"{w['health']} {w['problem']}", w["every"], w["due_at"], w["target"]] for w in watches)
        out_table(["Name", "Health", "Every", "Next", "Source"], rows)
    else:
        out("No watches yet. Try: research-assistant watch add URL --name NAME --topic TEXT")


@_ambient
def manage(ambient: AmbientService, arguments: Namespace) -> None:
    verb = arguments.verb
    ambient.store.remove(arguments.name) if verb == "remove" else ambient.store.pause(arguments.name, verb == "pause")
    out_json({"watch": arguments.name, f"{verb}d": True}) if arguments.json else out(f"{arguments.name}: {verb}d")


def _show_shifts(shifts: list[Shift], as_json: bool) -> None:
    if as_json:
        out_json([asdict(shift) for shift in shifts])
    else:
        rows = ([s.at, s.watch, s.outcome, s.level, s.missed, s.tokens, clip(s.reason, 100)] for s in shifts)
        out_table(["At", "Watch", "Outcome", "Level", "Missed", "Tokens", "Why"], rows)


@_ambient
def check(ambient: AmbientService, arguments: Namespace) -> None:
    _show_shifts(_wait(ambient, ambient.check(arguments.name)), arguments.json)


@_ambient
def history(ambient: AmbientService, arguments: Namespace) -> None:
    _show_shifts(
        ambient.store.shifts([ambient.store.get(arguments.name).id] if arguments.name else None)[::-1], arguments.json
    )


@_ambient
def report(ambient: AmbientService, arguments: Namespace) -> None:
    text = ambient.living_report(arguments.name)
    out_json({"markdown": text}) if arguments.json else out_markdown(text)


@_ambient
def import_opml(ambient: AmbientService, arguments: Namespace) -> int:
    path = Path(arguments.file)
    if not path.is_file() or path.stat().st_size > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is not a file of at most {MAX_TEXT_BYTES >> 20} MB")
    existing = {watch.spec.name: watch.spec.target for watch in ambient.store.all()}
    added, problems = [], []
    for fields in read_opml(path.read_bytes()):
        if existing.get(str(fields["name"])) == fields["target"]:
            continue
        try:
            added.append(ambient.add(**fields).spec.name)  # type: ignore[arg-type]
        except UsageError as error:
            problems.append(f"{fields['name']}: {error}")
            err(f"Skipped {problems[-1]}")
    out_json({"added": added, "skipped": problems}) if arguments.json else out(f"Added {len(added)} watches.")
    return int(bool(problems))


@_ambient
def export(ambient: AmbientService, arguments: Namespace) -> None:
    text = export_opml([watch.spec for watch in ambient.store.all()])
    write_atomically(Path(arguments.file), text.encode()) if arguments.file else out(text)


@_ambient
def inbox(ambient: AmbientService, arguments: Namespace) -> int:
    if arguments.action == "test":
        failures = _wait(ambient, ambient.send_test())
        lines = [f"address {at}: {failure or 'delivered'}" for at, failure in enumerate(failures, 1)]
        out_json(lines) if arguments.json else out("\n".join(lines))
        return int(any(failures))
    if arguments.action == "read":
        count = ambient.inbox.mark_read(arguments.ids or None)
        out_json({"read": count}) if arguments.json else out(f"Marked {count} as read.")
        return 0
    messages = ambient.messages(arguments.channel, arguments.unread)
    if arguments.json:
        out_json(messages)
        return 0
    for message in messages:
        state = message["state"] or ("" if message["read"] else "unread")
        out(f"[{message['id']}] {message['channel']} {message['at']} {state}\n{message['title']}\n")
        out_markdown(message["body"] + "\n")
    out("" if messages else "The inbox is empty.")
    return 0


@_ambient
def decide(ambient: AmbientService, arguments: Namespace) -> None:
    message = _wait(ambient, ambient.decide(int(arguments.id), arguments.command == "approve"))
    out_json(message) if arguments.json else out(f"[{message['id']}] {message['state']}: {message['title']}")


@_ambient
def daemon(ambient: AmbientService, arguments: Namespace) -> int:
    if arguments.action == "status":
        status = ambient.status()
        out_json(status) if arguments.json else out_table(["What", "State"], status.items())
        return int(not status["healthy"])

    async def reside() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await ambient.daemon(err).run(stop)

    err(f"Watching {len(ambient.store.all())} sources. Ctrl-C stops.")
    asyncio.run(reside())
    return 0
