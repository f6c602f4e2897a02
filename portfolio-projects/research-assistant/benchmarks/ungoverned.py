"""The real command line with the governing mechanisms wired out: the chaos benchmark's control."""

import secrets
import sys
from dataclasses import dataclass

from evidencekit.core.resilience import Guard
from research_assistant.cli import main
from research_assistant.domain.result import Result
from research_assistant.report.publisher import Publisher
from research_assistant.research.budget import Budget
from research_assistant.research.context import Limits
from research_assistant.services.wiring import research as wiring
from research_assistant.store.journal import Journal

_FOR_EVER = 10**6


class _Forgetful(Publisher):
    def key(self, result: Result, target: str) -> str:
        return secrets.token_hex(16)


@dataclass
class Ungoverned(wiring.Wiring):
    def __post_init__(self) -> None:
        self.settings = self.settings.model_copy(update={"fetch_timeout": _FOR_EVER, "llm_timeout": _FOR_EVER})

    def guard(self) -> Guard:
        return Guard(retries=0, breaker_threshold=_FOR_EVER)

    def budget(self) -> Budget:
        return Budget()

    def limits(self) -> Limits:
        return Limits(self.settings.max_reviews, detect_loops=False)

    def publisher(self, journal: Journal, guard: Guard) -> Publisher:
        return _Forgetful(journal.store, guard, journal.clock)


if __name__ == "__main__":
    wiring.Wiring = Ungoverned  # type: ignore[misc]
    sys.exit(main())
