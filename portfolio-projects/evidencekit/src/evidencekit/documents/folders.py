"""Which files of a folder are worth reading."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.core.outcomes import Unread, UsageError
from evidencekit.documents.formats import format_of

MAX_FILES = 100_000
_TOOLING = {"node_modules", "__pycache__", "site-packages", "_sources", "_static"}
_ASSETS = {"images", "_images", "img", "assets", "static", "icons"}  # beside pages, these hold decoration, not scans
_PASSED_OVER = re.compile(r"^\.|^~\$|-\d{8}-[0-9a-f]{8}\.md$")  # hidden, Office locks, and our own reports
_DOCUMENTS = {".doc", ".xls", ".ppt", ".pptx", ".odt", ".ods", ".rtf", ".epub"}


@dataclass
class Listing:
    """A folder's readable files, and the documents in it that cannot be read."""

    files: list[Path] = field(default_factory=list)
    skipped: list[Unread] = field(default_factory=list)


def list_files(root: Path) -> Listing:
    """List the documents under `root`. Hidden and tooling folders are passed over, and no link leads out."""
    if not root.is_dir():
        return Listing([root])
    listing = Listing()
    has_pages = False

    def note_unreadable(error: OSError) -> None:
        listing.skipped.append(Unread(Path(error.filename).as_uri(), "unreadable", error.strerror or ""))

    for folder, subfolders, names in os.walk(root, onerror=note_unreadable):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name not in _TOOLING)
        has_pages = has_pages or any(format_of(name) in ("html", "markdown", "rst") for name in names)
        for name in sorted(names):
            path = Path(folder, name)
            if not _PASSED_OVER.search(name) and not (has_pages and _is_decoration(path, root)):
                _add(listing, path, root)
        if len(listing.files) > MAX_FILES:
            raise UsageError(f"{root} holds more than {MAX_FILES:,} documents; give a smaller folder")
    return listing


def _is_decoration(path: Path, root: Path) -> bool:
    return format_of(path.name) == "image" and any(part.lower() in _ASSETS for part in path.relative_to(root).parts)


def _add(listing: Listing, path: Path, root: Path) -> None:
    if format_of(path.name) is None:
        if path.suffix.lower() in _DOCUMENTS:
            listing.skipped.append(Unread(path.as_uri(), "unsupported", "save it as PDF, DOCX, XLSX or text"))
    elif path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
        listing.skipped.append(Unread(path.as_uri(), "blocked", "it links out of the folder"))
    else:
        listing.files.append(path)
