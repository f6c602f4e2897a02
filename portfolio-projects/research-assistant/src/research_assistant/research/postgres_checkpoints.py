"""The PostgreSQL adapter for checkpoints, from which any worker can go on."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from evidencekit.core.locks import Lock
from research_assistant.research.checkpoints import serializer

_SETUP_SECONDS = 60


@dataclass(frozen=True)
class PostgresCheckpoints:
    """One run's checkpoints, through a connection of its own."""

    conninfo: str = field(repr=False)
    run_id: str
    setup_lock: Lock  # two processes that create LangGraph's tables at once would collide

    @asynccontextmanager
    async def saver(self) -> AsyncIterator[BaseCheckpointSaver[Any]]:
        """Connect."""
        async with AsyncPostgresSaver.from_conn_string(self.conninfo, serde=serializer()) as saver:
            with await self.setup_lock.acquire(_SETUP_SECONDS):
                await saver.setup()
            yield saver

    async def discard(self) -> None:
        """Delete them."""
        async with self.saver() as saver:
            await saver.adelete_thread(self.run_id)
