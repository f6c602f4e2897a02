"""A user's daily budget of tokens. Every model call that is made for them counts, on whichever machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import insert, select, update

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.database import Database
from evidencekit.core.outcomes import Failure, TooManyError
from evidencekit.team.tables import spending, users

if TYPE_CHECKING:
    from evidencekit.models.chat import Reply
    from evidencekit.models.client import Meter

_DAY = 24 * 3600  # seconds


@dataclass(frozen=True)
class Allowance:
    """The budget of the owner whom `database` acts for. Its day begins at midnight UTC."""

    database: Database
    clock: Clock

    def _today(self) -> str:
        return stamp(self.clock()).partition("T")[0]

    def spent(self) -> int:
        """Return today's tokens."""
        row = self.database.first(select(spending.c.tokens).where(spending.c.day == self._today()))
        return row.tokens if row else 0

    def add(self, tokens: int) -> None:
        """Count what a call cost."""
        day = self._today()
        more = update(spending).where(spending.c.day == day).values(tokens=spending.c.tokens + tokens)
        with self.database.write() as db:
            if not db.execute(more).rowcount:
                db.execute(insert(spending).values(day=day, tokens=tokens))

    def problem(self) -> str | None:
        """Say so if the budget is spent. It is read anew each time, so that an admin's change holds at once."""
        row = self.database.first(select(users.c.daily_tokens).where(users.c.id == self.database.owner))
        if row is None or row.daily_tokens is None or self.spent() < row.daily_tokens:
            return None
        return f"your daily budget of {row.daily_tokens:,} tokens is spent; it starts again at midnight UTC"

    def require_some(self) -> None:
        """Raise `TooManyError` if the budget is spent."""
        if problem := self.problem():
            raise TooManyError(problem, _DAY - int(self.clock().timestamp()) % _DAY)

    def metering(self, meter: "Meter") -> "Meter":
        """Return a meter that holds to this budget as well."""
        return _Metered(meter, self)


@dataclass(frozen=True)
class _Metered:
    inner: "Meter"
    allowance: Allowance

    def prefers_fast(self) -> bool:
        return self.inner.prefers_fast()

    @asynccontextmanager
    async def admit(self, model: str, prompt: int, completion: int) -> AsyncIterator[Failure | None]:
        if problem := await asyncio.to_thread(self.allowance.problem):
            yield Failure("budget", problem)
            return
        async with self.inner.admit(model, prompt, completion) as refusal:
            yield refusal

    async def record(self, purpose: str, model: str, reply: "Reply") -> None:
        await asyncio.to_thread(self.allowance.add, reply.prompt_tokens + reply.completion_tokens)
        await self.inner.record(purpose, model, reply)
