"""Bring an index up to date with a folder, reading only what changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.documents import Document, read_file
from evidencekit.documents.folders import list_files
from evidencekit.documents.ocr import has_ocr
from evidencekit.documents.reader import format_of
from evidencekit.outcomes import Failure, Unread
from evidencekit.retrieval.index import PassageIndex

_MAY_MEND = {"unreadable", "missing_extra", "changing", "timeout"}  # without the file changing


@dataclass
class Sync:
    total: int = 0
    done: int = 0
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    unread: list[Unread] = field(default_factory=list)


def fingerprint(path: Path, vision: bool = False) -> str:
    """A PDF or a picture is also read again when OCR or a vision model has since become available."""
    try:
        status = path.stat()
    except OSError:
        return ""
    abilities = f":{has_ocr()}:{vision}" if format_of(path.name) in ("pdf", "image") else ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}{abilities}"


def sync_folder(
    index: PassageIndex, root: Path, now: str, read: Callable[[Path], Document | Failure] = read_file
) -> Iterator[Sync]:
    """Yields after each file that it reads, and at the end, so that a caller can show progress or stop."""
    listing = list_files(root)
    base = root.as_uri().rstrip("/")
    known = {key: entry for key, entry in index.entries().items() if key == base or key.startswith(base + "/")}
    files = {path.as_uri(): path for path in listing.files}
    state = Sync(len(files), removed=len(known.keys() - files.keys()), unread=listing.skipped)
    index.remove(known.keys() - files.keys())
    for key, path in files.items():
        state.done += 1
        entry, before = known.get(key), fingerprint(path, read is not read_file)
        problem = entry.problem if entry else None
        if (
            entry
            and entry.fingerprint == before
            and not (problem and (problem.reason in _MAY_MEND or "figures not read: page" in problem.detail))
        ):
            state.unchanged += 1
        else:
            content, before = _read_settled(path, read)
            if isinstance(content, Document):
                content.accessed_at = now
                problem = Failure("partly_read", "; ".join(content.notes)) if content.notes else None
                state.indexed += 1
            else:
                problem = content
            index.put(key, content, before)
            yield state
        if problem:
            state.unread.append(Unread.of(key, problem))
    yield state


def _read_settled(path: Path, read: Callable[[Path], Document | Failure]) -> tuple[Document | Failure, str]:
    for _ in range(3):
        before = fingerprint(path, read is not read_file)
        content = read(path)
        if fingerprint(path, read is not read_file) == before:
            return content, before
    return Failure("changing", "it kept changing while it was read"), ""
