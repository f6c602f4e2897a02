"""Bring an index up to date with a folder, reading only what changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.core.outcomes import Failure, Unread
from evidencekit.documents import Document, read_file
from evidencekit.documents.folders import Listing, list_files
from evidencekit.documents.formats import format_of
from evidencekit.documents.model import FIGURES_NOT_READ
from evidencekit.documents.ocr import has_ocr
from evidencekit.retrieval.index import Entry, PassageIndex
from evidencekit.retrieval.index_writing import problem_of

_MAY_MEND = {"unreadable", "missing_extra", "changing", "timeout"}  # without the file changing
_TRIES = 3

ReadFile = Callable[[Path], Document | Failure]


@dataclass
class Sync:
    """How far the reading of a folder has come."""

    total: int = 0
    done: int = 0
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    unread: list[Unread] = field(default_factory=list)


def fingerprint(path: Path, vision: bool = False) -> str:
    """Describe a file so that any edit shows. For a PDF or a picture, so does OCR or a vision model being added."""
    try:
        status = path.stat()
    except OSError:
        return ""
    state = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    if format_of(path.name) in ("pdf", "image"):
        return f"{state}:{has_ocr()}:{vision}"
    return state


def has_changed(path: Path, recorded: str) -> bool:
    """Say whether a file has been edited or removed since its fingerprint was recorded."""
    return _size_and_times(fingerprint(path)) != _size_and_times(recorded)


def _size_and_times(described: str) -> list[str]:
    return described.split(":")[:3]


def _has_vision(read: ReadFile) -> bool:
    """Say whether a vision model helps. That is the only reason to pass another `read` than the plain one."""
    return read is not read_file


def sync_folder(
    index: PassageIndex, root: Path, now: str, read: ReadFile = read_file, listing: Listing | None = None
) -> Iterator[Sync]:
    """Yield after each file that is read, and at the end, so that a caller can show progress or stop."""
    listing = listing or list_files(root)
    files = {path.as_uri(): path for path in listing.files}
    known = {key: entry for key, entry in index.entries().items() if is_under(key, root)}
    gone = known.keys() - files.keys() - {item.url for item in listing.skipped}
    index.remove(gone)
    for item in listing.skipped:  # so that the list of documents names it, with its reason
        failure = Failure(item.reason, item.detail)
        if item.url not in known or known[item.url].problem != failure:
            index.put(item.url, failure)
    state = Sync(total=len(files), removed=len(gone), unread=listing.skipped)
    for key, path in files.items():
        state.done += 1
        entry = known.get(key)
        if entry and _is_current(entry, fingerprint(path, _has_vision(read))):
            state.unchanged += 1
            problem = entry.problem
        else:
            content = index_file(index, path, now, read)
            problem = problem_of(content)
            if isinstance(content, Document):
                state.indexed += 1
            yield state
        if problem:
            state.unread.append(Unread.of(key, problem))
    yield state


def is_under(url: str, root: Path) -> bool:
    """Say whether a file: address is `root`, or inside it."""
    base = root.as_uri().rstrip("/")
    return url == base or url.startswith(f"{base}/")


def _is_current(entry: Entry, fingerprint_now: str) -> bool:
    if entry.fingerprint != fingerprint_now or entry.is_outdated:
        return False
    if entry.problem is None:
        return True
    vision_failed = f"{FIGURES_NOT_READ}: page" in entry.problem.detail
    return entry.problem.reason not in _MAY_MEND and not vision_failed


def index_file(index: PassageIndex, path: Path, now: str, read: ReadFile = read_file) -> Document | Failure:
    """Read one file into the index, and return what was read."""
    content, settled = _read_settled(path, read)
    if isinstance(content, Document):
        content.accessed_at = now
    index.put(path.as_uri(), content, settled)
    return content


def _read_settled(path: Path, read: ReadFile) -> tuple[Document | Failure, str]:
    vision = _has_vision(read)
    for _ in range(_TRIES):
        before = fingerprint(path, vision)
        content = read(path)
        if fingerprint(path, vision) == before:
            return content, before
    return Failure("changing", "it kept changing while it was read"), ""
