"""Failure as a value, so that it can never be mistaken for material."""

import importlib.util
import sqlite3
from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """Something could not be done. `reason` is a stable code; `detail` is for people."""

    reason: str
    detail: str = ""
    transient: bool = False
    retry_after: float | None = None

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


@dataclass(frozen=True)
class Unread:
    """A source that was wanted but not read."""

    url: str
    reason: str
    detail: str = ""

    @classmethod
    def of(cls, url: str, failure: Failure) -> "Unread":
        return cls(url, failure.reason, failure.detail)


class UsageError(Exception):
    """A wrong call or setting. The message names the cause and is shown without a traceback."""


class NotFoundError(UsageError):
    """The caller named a record that does not exist."""


class UnreadableError(Exception):
    """Raised inside a reader; `read_bytes` turns it into a `Failure`."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.failure = Failure(reason, detail)


def storage_problem(error: Exception) -> str | None:
    """What to tell the user, if this is the disk's fault and not the program's."""
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error
    if not isinstance(cause, OSError | sqlite3.Error):
        return None
    vague = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
    hint = ": its home folder is probably on a full or read-only disk" if vague else ""
    return f"could not read or write its data ({cause}{hint}). What was already stored is untouched."


def needs_extra(feature: str, extra: str) -> str:
    return f'{feature} needs the "{extra}" extra: run  pip install ".[{extra}]"  in the checkout'


def require_extra(feature: str, extra: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise UsageError(needs_extra(feature, extra))
