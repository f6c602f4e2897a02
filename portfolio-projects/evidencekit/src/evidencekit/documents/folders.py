"""Which files of a folder are worth reading."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from evidencekit.core.outcomes import Unread, UsageError
from evidencekit.documents.formats import UNSUPPORTED, format_of

MAX_FILES = 100_000
_TOOLING = {"node_modules", "__pycache__", "site-packages", "_sources", "_static", "__MACOSX"}
_ASSETS = {"images", "_images", "img", "assets", "static", "icons"}  # beside pages, these hold decoration, not scans
_PASSED_OVER = re.compile(r"^\.|^~\$|-\d{8}-[0-9a-f]{8}\.md$")  # hidden, Office locks, and our own reports
_LITTER = {"thumbs.db", "desktop.ini"}
_OF_A_SITE = {".css", ".js", ".map", ".inv", ".svg", ".gif", ".ico", ".woff", ".woff2", ".ttf", ".eot"}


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
        subfolders[:] = sorted(name for name in subfolders if not is_passed_over(name))
        has_pages = has_pages or any(format_of(name) in ("html", "markdown", "rst") for name in names)
        is_site = any(format_of(name) == "html" for name in names) or folder.endswith("_files")
        for name in sorted(names):
            path = Path(folder, name)
            is_of_the_site = is_site and path.suffix.lower() in _OF_A_SITE
            if not (is_passed_over(name) or is_of_the_site or (has_pages and _is_decoration(path, root))):
                _add(listing, path, root)
        if len(listing.files) > MAX_FILES:
            raise UsageError(f"{root} holds more than {MAX_FILES:,} documents; give a smaller folder")
    return listing


def is_passed_over(name: str) -> bool:
    """Say whether a file or a folder of this name belongs to a tool, and is nobody's document."""
    return name in _TOOLING or name.lower() in _LITTER or _PASSED_OVER.search(name) is not None


def _is_decoration(path: Path, root: Path) -> bool:
    return format_of(path.name) == "image" and any(part.lower() in _ASSETS for part in path.relative_to(root).parts)


def _add(listing: Listing, path: Path, root: Path) -> None:
    if format_of(path.name) is None and path.suffix:
        listing.skipped.append(Unread(path.as_uri(), "unsupported", UNSUPPORTED))
    elif path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
        listing.skipped.append(Unread(path.as_uri(), "blocked", "it links out of the folder"))
    else:
        listing.files.append(path)
