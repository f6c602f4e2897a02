"""A whole folder as one source.

Its capture is JSON: each file's size, time and items. So a look reads only the files that were touched, and the
history does not hold a copy of every document for each version.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import one_line
from evidencekit.documents.folders import list_files
from research_assistant.domain.watch import Capture, Item, View, under

FOLDER = "application/x-watched-folder"
MAX_FILES = 5000


def list_folder(root: Path, now: str) -> Capture | Failure:
    """Capture the names, sizes and times of a folder's documents. `with_contents` then reads them."""
    try:
        listing = list_files(root)
    except UsageError as error:
        return Failure("too_large", str(error))
    if len(listing.files) > MAX_FILES:
        return Failure("too_large", f"it holds over {MAX_FILES:,} documents")
    if closed := [each for each in listing.skipped if each.reason == "unreadable"]:
        return Failure("unreadable", f"{closed[0].url}: {closed[0].detail}")  # or its files would seem deleted
    files = {path.relative_to(root).as_posix(): {"seen": _size_and_time(path)} for path in listing.files}
    body = json.dumps(files)
    return Capture(body.encode(), root.as_uri(), FOLDER, via="file", at=now, validators=digest(body))


def _size_and_time(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:  # reading it will say why
        return []
    return [status.st_size, status.st_mtime_ns]


def with_contents(listing: Capture, earlier: Capture | None, read: Callable[[str], View | Failure]) -> Capture:
    """Add each file's items. A file that cannot be read keeps those that it had, and says so."""
    before = json.loads(earlier.body) if earlier else {}
    files = json.loads(listing.body)
    for name, entry in files.items():
        known = before.get(name, {})
        if known.get("seen") == entry["seen"] and "problem" not in known:
            entry["items"] = known["items"]
        elif isinstance(view := read(name), Failure):
            entry["items"] = known.get("items", [])
            entry["problem"] = str(view)
        else:
            entry["items"] = [_stored(item) for item in view.flat]
    return replace(listing, body=json.dumps(files).encode())


def _stored(item: Item) -> dict[str, Any]:
    return {name: value for name, value in asdict(replace(item, parts=())).items() if value or name == "text"}


def folder_view(capture: Capture) -> View:
    """Return each file's name, and its items under that name."""
    items = []
    for path, entry in json.loads(capture.body).items():
        name = one_line(path)
        items.append(Item(name, role="heading"))
        if "problem" in entry:
            items.append(Item(f"Could not be read ({entry['problem']})", name))
        for stored in entry["items"]:
            item = Item(**stored)
            items.append(replace(item, context=under(name, item.context), keys=tuple(item.keys)))
    return View(capture.url.rpartition("/")[2], items)
