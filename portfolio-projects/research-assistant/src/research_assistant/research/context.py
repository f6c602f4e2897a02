"""What the graph needs from outside. Each run has its own."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence
from research_assistant.records import Calculation, Found, Request, Result, UsageRecord
from research_assistant.reliability.publisher import Publisher
from research_assistant.reliability.sandbox import Sandbox
from research_assistant.research.state import Dossier, Draft, Review
from research_assistant.store.journal import Journal
from research_assistant.store.memory import MemoryStore


class Sources(Protocol):
    breadth: int

    @property
    def can_widen(self) -> bool: ...

    async def look(self, part: SubQuestion, characters: int, wider: bool) -> Found: ...

    async def is_withdrawn(self, item: Evidence) -> bool: ...


@dataclass(frozen=True)
class Brief:
    request: Request
    dossier: Dossier
    calculations: list[Calculation] = field(default_factory=list)
    background: str = ""
    feedback: str = ""


class Engine(Protocol):
    async def plan(self, request: Request, earlier: str) -> list[SubQuestion]: ...

    async def read(self, part: SubQuestion, found: Found) -> Found: ...

    async def calculate(self, brief: Brief) -> list[Calculation]: ...

    async def write(self, brief: Brief) -> Draft: ...

    async def review(self, brief: Brief, draft: Draft) -> Review: ...


@dataclass(frozen=True)
class Limits:
    reviews: int = 3
    steps: float = math.inf
    detect_loops: bool = True
    memory_days: float = 180


@dataclass(frozen=True)
class RunContext:
    request: Request
    engine: Engine
    sources: Sources
    journal: Journal
    memory: MemoryStore
    usage: UsageRecord
    limits: Limits
    sandbox: Sandbox
    publisher: Publisher
    earlier: Result | None = None  # the run that this one follows up
    deepen: Callable[[SubQuestion, Found], Awaitable[Found]] | None = None  # the browser, where it is on
