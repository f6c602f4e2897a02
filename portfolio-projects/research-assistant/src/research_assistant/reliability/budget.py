"""A run's tokens and money. Calls reserve their worst case first, so parallel branches cannot overshoot."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.models.chat import Reply
from research_assistant.records import UsageRecord

_MARGIN = 1.25  # the provider counts prompt tokens, and we can only estimate them


@dataclass(frozen=True)
class Budget:
    soft_tokens: float = math.inf
    hard_tokens: float = math.inf
    money: float = math.inf
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def cost(self, model: str, prompt: float, completion: float) -> float:
        sent, written = self.prices.get(model, (0.0, 0.0))
        return (prompt * sent + completion * written) / 1e6


class Ledger:
    def __init__(self, budget: Budget, report: Callable[[dict[str, Any]], Awaitable[None]]) -> None:
        self.usage = UsageRecord(cost=0.0 if budget.prices else None)
        self._budget = budget
        self._report = report
        self._held: list[tuple[float, float]] = []
        self._settled = asyncio.Event()
        self._dearest = 0  # a provider that bills far above our estimate is believed from then on

    @property
    def spent(self) -> int:
        return self.usage.prompt_tokens + self.usage.completion_tokens

    def prefers_fast(self) -> bool:
        return self.spent >= self._budget.soft_tokens

    def _fits(self, claims: list[tuple[float, float]]) -> bool:
        tokens = self.spent + sum(max(tokens, self._dearest) for tokens, _ in claims)
        money = (self.usage.cost or 0) + sum(money for _, money in claims)
        return tokens <= self._budget.hard_tokens and money <= self._budget.money

    @asynccontextmanager
    async def admit(self, model: str, prompt: int, completion: int) -> AsyncIterator[Failure | None]:
        claim = (prompt * _MARGIN + completion, self._budget.cost(model, prompt * _MARGIN, completion))
        while self._held and not self._fits([*self._held, claim]):
            self._settled.clear()
            await self._settled.wait()
        if not self._fits([claim]):
            yield Failure("budget", f"{self.spent:,} tokens are spent, and another call could pass the limit")
            return
        self._held.append(claim)
        try:
            yield None
        finally:
            self._held.remove(claim)
            self._settled.set()

    async def record(self, purpose: str, model: str, reply: Reply) -> None:
        tokens = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
        call = {"purpose": purpose, "model": model, "estimated": reply.estimated, **tokens}
        self.add(call)
        await self._report(call)

    def add(self, call: Mapping[str, Any]) -> None:
        sent, written = call["prompt_tokens"], call["completion_tokens"]
        self.usage.model_calls += 1
        self.usage.prompt_tokens += sent
        self.usage.completion_tokens += written
        self.usage.estimated |= call["estimated"]
        self._dearest = max(self._dearest, sent + written)
        if self.usage.cost is not None:
            self.usage.cost += self._budget.cost(call["model"], sent, written)
