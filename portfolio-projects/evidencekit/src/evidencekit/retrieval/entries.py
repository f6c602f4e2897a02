"""What the index knows of each source."""

import json
from dataclasses import dataclass
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.documents.formats import edition, file_name, format_of

ENTRY_COLUMNS = (
    "documents.key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, passages,"
    " (SELECT edition FROM editions WHERE document = documents.id)"
)


@dataclass(frozen=True)
class Entry:
    """What the index knows of one source. `problem` is why it, or a part of it, was not read."""

    key: str
    fingerprint: str
    url: str
    title: str
    via: str
    accessed_at: str
    sha256: str
    marked_up: bool
    problem: Failure | None
    passages: int
    edition: str = ""  # of the readers that read it; release 1.0.0 recorded none

    @property
    def is_outdated(self) -> bool:
        """Whether its reader has been improved or replaced since."""
        recorded = self.edition or f"{format_of(file_name(self.key))}/1"
        return recorded != edition(self.key)


def entry_of(row: Any) -> Entry:
    """Read a row of `ENTRY_COLUMNS`."""
    key, fingerprint, url, title, via, accessed_at, sha256, marked_up, problem, count, read_by = row
    failure = Failure(*json.loads(problem)) if problem else None
    return Entry(key, fingerprint, url, title, via, accessed_at, sha256, bool(marked_up), failure, count, read_by or "")
