"""A connection to an MCP server, which many researchers share."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from evidencekit.core.outcomes import innermost
from evidencekit.core.text import clip, squeeze

log = logging.getLogger(__name__)

SECONDS = 120  # for starting a server and for one call


class Connection:
    """Opens the SDK's client when it is first wanted. That must be opened and closed by one task."""

    def __init__(self, connect: Callable[[], AbstractAsyncContextManager[Any]]) -> None:
        self._connect = connect
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()

    async def client(self) -> Any:
        """Return the client, or raise whatever kept it from connecting."""
        self._holder = self._holder or asyncio.create_task(self._hold())
        return await asyncio.shield(self._client)

    async def _hold(self) -> None:
        try:
            async with self._connect() as client:
                self._client.set_result(client)
                await self._closing.wait()
        except Exception as error:  # handed to whoever asks
            log.info("the connection to an MCP server ended", exc_info=True)
            if not self._client.done():
                self._client.set_exception(error)

    async def close(self) -> None:
        """Disconnect, and stop a server that was started."""
        self._closing.set()
        if self._holder:
            if not self._client.done():
                self._holder.cancel()
            await asyncio.gather(self._holder, return_exceptions=True)


def detail_of(error: Exception) -> str:
    """Word what went wrong in one short line."""
    cause = innermost(error)
    return clip(squeeze(str(cause) or repr(cause)), 160)
