"""Timeouts, retries and circuit breakers around any call that returns a value or a `Failure`."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from evidencekit.core.outcomes import Failure

T = TypeVar("T")
_LONGEST_WAIT = 86400.0  # seconds; a server may not ask for more than a day
_JITTER = 1.25  # so that callers who failed together do not all come back together


def retry_after(header: str | None) -> float | None:
    """Return the seconds to wait, from either form of the Retry-After header."""
    value = (header or "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), _LONGEST_WAIT)
    try:
        seconds = (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return None
    return min(max(0.0, seconds), _LONGEST_WAIT)


@dataclass
class Breaker:
    """Opens after `threshold` failures in a row, then lets one call through each `cooldown`."""

    threshold: int
    cooldown: float
    failures: int = 0
    opened_at: float = 0.0

    def admits(self, now: float) -> bool:
        """Say whether a call may go out now."""
        if self.failures < self.threshold:
            return True
        if now - self.opened_at < self.cooldown:
            return False
        self.opened_at = now
        return True

    def record(self, failed: bool, now: float) -> None:
        """Note how a call ended."""
        if failed:
            self.failures += 1
            self.opened_at = now
        else:
            self.failures = 0


@dataclass
class Guard:
    """One run's retry policy, with a breaker for each service or host."""

    retries: int = 2
    backoff: float = 0.5
    max_wait: float = 30.0
    breaker_threshold: int = 5
    breaker_cooldown: float = 30.0
    on_retry: Callable[[str, Failure, float], Awaitable[None]] | None = None
    _breakers: dict[str, Breaker] = field(default_factory=dict)

    async def call(
        self, service: str, attempt: Callable[[], Awaitable[T | Failure]], seconds: float | None = None
    ) -> T | Failure:
        """Make the attempt, and repeat it while it fails in a way that may pass."""
        breaker = self._breakers.setdefault(service, Breaker(self.breaker_threshold, self.breaker_cooldown))
        if not breaker.admits(time.monotonic()):
            return Failure("circuit_open", f"{service} keeps failing, so it was not asked again")
        result = await _within(seconds, service, attempt)
        for tried in range(self.retries):
            if not isinstance(result, Failure) or not await self._wait_to_retry(service, result, tried):
                break
            if not breaker.admits(time.monotonic()):
                break
            result = await _within(seconds, service, attempt)
        breaker.record(isinstance(result, Failure) and result.transient, time.monotonic())
        return result

    async def _wait_to_retry(self, service: str, failure: Failure, tried: int) -> bool:
        # A timeout is not retried: it has already used the caller's patience.
        if not failure.transient or failure.reason == "timeout":
            return False
        backoff = self.backoff * 2**tried * random.uniform(1, _JITTER)
        wait = max(failure.retry_after or 0.0, backoff)
        if wait > self.max_wait:
            return False
        if self.on_retry:
            await self.on_retry(service, failure, wait)
        await asyncio.sleep(wait)
        return True


async def _within(seconds: float | None, service: str, attempt: Callable[[], Awaitable[T | Failure]]) -> T | Failure:
    try:
        return await asyncio.wait_for(attempt(), seconds)
    except TimeoutError:
        return Failure("timeout", f"no answer from {service} in time", transient=True)
