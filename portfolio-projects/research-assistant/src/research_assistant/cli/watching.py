"""`watch`, `inbox` and `daemon`."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from evidencekit.documents.formats import MAX_TEXT_BYTES
from evidencekit.hosting.terminal import err, out, out_either, out_json, out_markdown, out_table
from research_assistant.ambient.opml import export_opml, read_opml
from research_assistant.domain.watch import Message, Shift, WatchSpec
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService

T = TypeVar("T")


def _ambient(command: Callable[[AmbientService, Namespace], int | None]) -> Callable[[Namespace], int]:
    """Open the service for a command. One that returns nothing has succeeded."""

    @wraps(command)
    def run(arguments: Namespace) -> int:
        with ResearchService() as service:
            return command(AmbientService(service), arguments) or 0

    return run


def _wait(ambient: AmbientService, work: Coroutine[Any, Any, T]) -> T:
    async def work_and_close() -> T:
        try:
            return await work
        finally:
            await ambient.close()

    return asyncio.run(work_and_close())


def _fields(arguments: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    return {name: value for name, value in given.items() if name in WatchSpec.model_fields}


@_ambient
def add(ambient: AmbientService, arguments: Namespace) -> None:
    """Add a watch."""
    watch = ambient.add(**_fields(arguments))
    done = f"Watching {watch.spec.name}. `watch check` looks now; `daemon` keeps looking."
    out_either(arguments.json, ambient.describe(watch), done)


@_ambient
def edit(ambient: AmbientService, arguments: Namespace) -> None:
    """Change the fields of a watch that were given."""
    watch = ambient.edit(arguments.name, None, **_fields(arguments))
    out_either(arguments.json, ambient.describe(watch), f"Changed {watch.spec.name}.")


@_ambient
def listing(ambient: AmbientService, arguments: Namespace) -> None:
    """List the watches."""
    watches = ambient.watches()
    if arguments.json:
        out_json([ambient.describe(watch) for watch in watches])
    elif watches:
        rows = [
            [watch.spec.name, f"{watch.health} {watch.problem}", watch.spec.every, watch.due_at, watch.spec.target]
            for watch in watches
        ]
        out_table(["Name", "Health", "Every", "Next", "Source"], rows)
    else:
        out("No watches yet. Try: research-assistant watch add URL --name NAME --topic TEXT")


@_ambient
def manage(ambient: AmbientService, arguments: Namespace) -> None:
    """Pause, resume or remove a watch."""
    if arguments.verb == "remove":
        ambient.remove(arguments.name)
    else:
        ambient.pause(arguments.name, paused=arguments.verb == "pause")
    done = f"{arguments.verb}d"
    out_either(arguments.json, {"watch": arguments.name, done: True}, f"{arguments.name}: {done}")


def _show_shifts(shifts: list[Shift], as_json: bool) -> None:
    if as_json:
        out_json([shift.public() for shift in shifts])
        return
    rows = [
        [shift.at, shift.watch, shift.outcome, shift.level, shift.missed, shift.tokens, clip(shift.reason, 100)]
        for shift in shifts
    ]
    out_table(["At", "Watch", "Outcome", "Level", "Missed", "Tokens", "Why"], rows)


@_ambient
def check(ambient: AmbientService, arguments: Namespace) -> None:
    """Run shifts now."""
    shifts = _wait(ambient, ambient.check(arguments.name))
    _show_shifts(shifts, arguments.json)


@_ambient
def history(ambient: AmbientService, arguments: Namespace) -> None:
    """List past shifts, the oldest first."""
    newest_first = ambient.past_shifts(arguments.name)
    _show_shifts(newest_first[::-1], arguments.json)


@_ambient
def report(ambient: AmbientService, arguments: Namespace) -> None:
    """Print the living report of a watch's topic."""
    text = ambient.living_report(arguments.name)
    if arguments.json:
        out_json({"markdown": text})
    else:
        out_markdown(text)


@_ambient
def import_opml(ambient: AmbientService, arguments: Namespace) -> int:
    """Add the watches of an OPML file that are not there yet, and exit with 1 if any was refused."""
    path = Path(arguments.file)
    if not path.is_file() or path.stat().st_size > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is not a file of at most {MAX_TEXT_BYTES // 2**20} MB")
    outlines: list[dict[str, Any]] = read_opml(path.read_bytes())
    existing = {(watch.spec.name, watch.spec.target) for watch in ambient.watches()}
    added = []
    skipped = []
    for fields in outlines:
        if (fields["name"], fields["target"]) in existing:
            continue
        try:
            added.append(ambient.add(**fields).spec.name)
        except UsageError as error:
            skipped.append(f"{fields['name']}: {error}")
            err(f"Skipped {skipped[-1]}")
    out_either(arguments.json, {"added": added, "skipped": skipped}, f"Added {len(added)} watches.")
    return 1 if skipped else 0


@_ambient
def export(ambient: AmbientService, arguments: Namespace) -> None:
    """Write the watches as OPML."""
    text = export_opml([watch.spec for watch in ambient.watches()])
    if arguments.file:
        write_atomically(Path(arguments.file), text.encode())
    else:
        out(text)


@_ambient
def inbox(ambient: AmbientService, arguments: Namespace) -> int:
    """List messages, mark them read, or send a test."""
    if arguments.action == "test":
        failures = _wait(ambient, ambient.send_test())
        lines = [f"address {number}: {failure or 'delivered'}" for number, failure in enumerate(failures, 1)]
        out_either(arguments.json, lines, "\n".join(lines))
        return 1 if any(failures) else 0
    if arguments.action == "read":
        count = ambient.mark_read(arguments.ids or None)
        out_either(arguments.json, {"read": count}, f"Marked {count} as read.")
    elif arguments.json:
        out_json(ambient.messages(arguments.channel, arguments.unread))
    else:
        _show_messages(ambient.read_inbox(arguments.channel, arguments.unread))
    return 0


def _show_messages(messages: list[Message]) -> None:
    for message in messages:
        unread = "" if message.read else "unread"
        out(f"[{message.id}] {message.channel} {message.at} {message.state or unread}\n{message.title}\n")
        out_markdown(message.body + "\n")
    if not messages:
        out("The inbox is empty.")


@_ambient
def decide(ambient: AmbientService, arguments: Namespace) -> None:
    """Approve or reject an inbox item."""
    message = _wait(ambient, ambient.decide(int(arguments.id), arguments.command == "approve"))
    out_either(arguments.json, message, f"[{message['id']}] {message['state']}: {message['title']}")


@_ambient
def daemon(ambient: AmbientService, arguments: Namespace) -> int:
    """Run the resident loop, or show its health."""
    if arguments.action == "run":
        err(f"Watching {len(ambient.watches())} sources. Ctrl-C stops.")
        asyncio.run(_reside(ambient))
        return 0
    status = ambient.status()
    if arguments.json:
        out_json(status)
    else:
        out_table(["What", "State"], status.items())
    return 0 if status["healthy"] else 1


async def _reside(ambient: AmbientService) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await ambient.daemon(err).run(stop)
