"""A run as the history knows it, and the events of its trace."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from research_assistant.domain.findings import Notice
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result

SHIFT_RUN = "w-"  # how the id of a run begins when a watch started it
UNFINISHED = ("queued", "running")
PASSING = ("indexing", "writing")  # the kinds of event of which a page shows only the latest
RESUMABLE = (*UNFINISHED, "interrupted", "crashed")


@dataclass(frozen=True)
class Run:
    """One run, finished or not.

    `status` is a report's status, or queued, running, awaiting_approval, interrupted (someone stopped it),
    crashed (it met an error, which `cause` names) or orphaned (its process died).
    """

    run_id: str
    status: str
    created_at: str
    request: Request
    result: Result | None
    decision: str | None
    cause: str | None = None

    def listing(self) -> dict[str, Any]:
        """Return its line in `runs --json`."""
        shown: dict[str, Any] = {
            "run_id": self.run_id,
            "status": self.status,
            "question": self.request.question,
            "created_at": self.created_at,
        }
        if self.result:
            shown |= self.result.model_dump(include={"engine", "report_path", "usage"})
        if self.cause:
            shown["cause"] = self.cause
        return shown


@dataclass(frozen=True)
class Event:
    """One line of a run's trace. Those with id 0 are passing progress, and are not stored."""

    kind: str
    data: dict[str, Any] = field(default_factory=dict)
    at: str = ""
    id: int = 0

    def public(self) -> dict[str, Any]:
        """Return it as the API gives it."""
        return {"id": self.id, "at": self.at, "kind": self.kind, **self.data}


Listener = Callable[[Event], None]


def degradations(events: Iterable[Event]) -> list[Notice]:
    """Return, once each, what a trace says went wrong."""
    notices = [Notice(**event.data["notice"]) for event in events if event.kind == "degraded"]
    return list(dict.fromkeys(notices))
