"""The stages of one answer: told as they begin, and logged with their times."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kb_qa.records import Answer
from kb_qa.streaming import Heard


@dataclass
class Trace:
    """The stages of one answer, and how long each took."""

    heard: Heard
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    milliseconds: dict[str, int] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time what is inside as one stage."""
        self.heard("stage", {"id": self.id, "stage": name})
        started = time.monotonic()
        yield
        self.milliseconds[name] = round(1000 * (time.monotonic() - started))

    def line(self, answer: Answer, caller: str) -> str:
        """Return the answer's line of the log."""
        outcome = {"status": answer.status, "cached": answer.cached, "ms": self.milliseconds}
        return json.dumps({"trace_id": self.id, "caller": caller, **outcome})
