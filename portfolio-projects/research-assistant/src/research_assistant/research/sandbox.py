"""Run a calculation in Monty: a Python interpreter with no files and no network, in a process of its own."""

from dataclasses import dataclass

from evidencekit.core.outcomes import Failure, no_wheel
from evidencekit.core.text import clip, squeeze

MAX_CODE = 1500  # characters
_LARGEST_RESULT = 1e30
_START_SECONDS = 5  # for the interpreter's process, beyond the code's own time


@dataclass(frozen=True)
class Sandbox:
    """The limits that a calculation runs under."""

    seconds: float = 2.0
    megabytes: int = 64

    async def evaluate(self, code: str, inputs: dict[str, float]) -> float | Failure:
        """Return the value of the code's last expression."""
        try:
            from pydantic_monty import AsyncMonty, CollectString, MontyError, ResourceLimits
        except ImportError:
            return Failure("code_stopped", no_wheel("pydantic-monty"))
        if len(code) > MAX_CODE:
            return Failure("code_stopped", f"the code is over {MAX_CODE} characters")
        limits = ResourceLimits(max_feed_duration_secs=self.seconds, max_memory=self.megabytes * 2**20)
        try:
            pool = AsyncMonty(request_timeout=self.seconds + _START_SECONDS)
            async with pool, pool.checkout(limits=limits) as session:
                value = await session.feed_run(code, inputs=inputs, print_callback=CollectString(10_000))
        except (MontyError, OSError, RuntimeError, ValueError) as error:
            return Failure("code_stopped", clip(squeeze(str(error)), 160))
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < _LARGEST_RESULT:
            return Failure("code_stopped", "its result is not a finite number")
        return float(value)
