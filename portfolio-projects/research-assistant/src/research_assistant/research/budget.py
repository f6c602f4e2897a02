"""A run's tokens and money. Calls reserve their worst case first, so parallel branches cannot overshoot."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evidencekit.core.outcomes import Failure
from evidencekit.models.chat import Reply
from research_assistant.domain.result import UsageRecord

_MARGIN = 1.25  # the provider counts prompt tokens, and we can only estimate them


class _Reservation(NamedTuple):
    tokens: float
    money: float


@dataclass(frozen=True)
class Budget:
    """The limits of one run, and the price of each model for a million tokens sent and written."""

    soft_tokens: float = math.inf
    hard_tokens: float = math.inf
    money: float = math.inf
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def cost(self, model: str, prompt: float, completion: float) -> float:
        """Return what a call of this size costs."""
        sent, written = self.prices.get(model, (0.0, 0.0))
        return (prompt * sent + completion * written) / 1e6


class Ledger:
    """One run's `Meter`: it admits a call only if its worst case still fits the budget."""

    def __init__(self, budget: Budget, report: Callable[[dict[str, Any]], Awaitable[None]]) -> None:
        self.usage = UsageRecord(cost=0.0 if budget.prices else None)
        self._budget = budget
        self._report = report
        self._held: list[_Reservation] = []
        self._settled = asyncio.Event()
        self._dearest = 0  # a provider that bills far above our estimate is believed from then on

    @property
    def spent(self) -> int:
        """Tokens so far."""
        return self.usage.tokens

    def prefers_fast(self) -> bool:
        """Say whether the soft limit has been passed."""
        return self.spent >= self._budget.soft_tokens

    def _fits(self, reservations: list[_Reservation]) -> bool:
        tokens = self.spent + sum(max(each.tokens, self._dearest) for each in reservations)
        money = (self.usage.cost or 0) + sum(each.money for each in reservations)
        return tokens <= self._budget.hard_tokens and money <= self._budget.money

    @asynccontextmanager
    async def admit(self, model: str, prompt: int, completion: int) -> AsyncIterator[Failure | None]:
        """Reserve a call's worst case, waiting for others to settle if that could make room."""
        sent = prompt * _MARGIN
        reservation = _Reservation(sent + completion, self._budget.cost(model, sent, completion))
        while self._held and not self._fits([*self._held, reservation]):
            self._settled.clear()
            await self._settled.wait()
        if not self._fits([reservation]):
            yield Failure("budget", f"{self.spent:,} tokens are spent, and another call could pass the limit")
            return
        self._held.append(reservation)
        try:
            yield None
        finally:
            self._held.remove(reservation)
            self._settled.set()

    async def record(self, purpose: str, model: str, reply: Reply) -> None:
        """Count a reply, and report it."""
        tokens = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
        call = {"purpose": purpose, "model": model, "estimated": reply.estimated, **tokens}
        self.add(call)
        await self._report(call)

    def add(self, call: Mapping[str, Any]) -> None:
        """Count a call as the trace has it."""
        sent, written = call["prompt_tokens"], call["completion_tokens"]
        self.usage.model_calls += 1
        self.usage.prompt_tokens += sent
        self.usage.completion_tokens += written
        self.usage.estimated |= call["estimated"]
        self._dearest = max(self._dearest, sent + written)
        if self.usage.cost is not None:
            self.usage.cost += self._budget.cost(call["model"], sent, written)
