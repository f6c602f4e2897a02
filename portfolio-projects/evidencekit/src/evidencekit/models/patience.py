"""A time limit that leaves out the time spent in a server's queue."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Patience:
    """Gives up on a call once the server has answered none of ours for `seconds`.

    Ollama serves one request at a time, so the sixth of six calls waits for five replies before its own begins.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._waiting: set[asyncio.Timeout] = set()

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """Raise `TimeoutError` out of the block when patience ends. Leaving it in time renews that of the others."""
        async with asyncio.timeout(self.seconds) as deadline:
            self._waiting.add(deadline)
            try:
                yield
            finally:
                self._waiting.remove(deadline)
        self.renew()

    def renew(self) -> None:
        """Start every wait afresh: the server has just shown that it is at work."""
        now = asyncio.get_running_loop().time()
        for deadline in self._waiting:
            if not deadline.expired():
                deadline.reschedule(now + self.seconds)
