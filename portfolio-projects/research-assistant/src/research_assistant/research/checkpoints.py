"""Where the graph keeps its place, and the SQLite adapter for that."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import aiosqlite
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from evidencekit.core.forwarding import released_modules
from research_assistant.research.state import CHECKPOINTED


class Checkpoints(Protocol):
    """One run's checkpoints."""

    def saver(self) -> AbstractAsyncContextManager[BaseCheckpointSaver[Any]]:
        """Open them, for as long as the graph runs."""

    async def discard(self) -> None:
        """Delete them, once the run's result is stored."""


def serializer() -> JsonPlusSerializer:
    """Return a serializer that revives only our own classes, under today's names or a release's."""
    allowed = []
    for kind in CHECKPOINTED:
        allowed += [(module, kind.__name__) for module in [kind.__module__, *released_modules(kind)]]
    return JsonPlusSerializer(allowed_msgpack_modules=allowed)


@dataclass(frozen=True)
class SqliteCheckpoints:
    """A file for each run, so that runs in separate processes do not queue on one writer."""

    path: Path

    @asynccontextmanager
    async def saver(self) -> AsyncIterator[BaseCheckpointSaver[Any]]:
        """Open the file."""
        self.path.parent.mkdir(exist_ok=True)
        async with aiosqlite.connect(self.path) as connection:
            yield AsyncSqliteSaver(connection, serde=serializer())

    async def discard(self) -> None:
        """Delete the file."""
        self.path.unlink(missing_ok=True)
