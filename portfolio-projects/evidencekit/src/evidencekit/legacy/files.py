"""Released helpers for files."""

import itertools
from contextlib import suppress
from pathlib import Path

from evidencekit.documents.formats import known_suffixes

SUFFIXES = {suffix: name for suffix, name in known_suffixes().items() if suffix.count(".") == 1}


def reserve(folder: Path, stem: str, suffix: str) -> Path:
    """Claim a name that no other file, or process, has."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path
