"""Whether a server may let callers in unasked. Losing the accounts must not be the same as never having had any."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.outcomes import UsageError

_NOTE = "Callers of this home's server must have a key or an account. If the database has none, it will not start.\n"


@dataclass
class Door:
    """It closes with the first account or key, and a file in the home remembers that, apart from the database."""

    home: Path
    has_keys: Callable[[], bool]

    @property
    def marker(self) -> Path:
        """The file that remembers."""
        return self.home / "sign-in-required"

    def close(self) -> None:
        """Ask every caller who they are, from now on."""
        if not self.marker.exists():
            self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.marker.write_text(_NOTE, "utf-8")

    def is_open(self) -> bool:
        """Say whether there has never been an account or a key."""
        if not self.marker.exists() and self.has_keys():
            self.close()
        return not self.marker.exists()

    def require_intact(self) -> None:
        """Raise `UsageError` if the door was closed, and the database knows nobody."""
        if not self.is_open() and not self.has_keys():
            raise UsageError(
                "refusing to start open: the database holds no account or key, but this home has been used before, "
                "so the database was emptied, lost or replaced. Bring it back with `restore BACKUP`, or make new "
                f"accounts with `users add`. To serve with no sign-in, delete {self.marker}"
            )
