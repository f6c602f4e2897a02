"""Where the graph keeps its place, and the SQLite adapter for that."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import aiosqlite
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from evidencekit.core.forwarding import released_modules
from evidencekit.core.outcomes import UsageError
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
        """Delete the file, and any log that a killed process left beside it."""
        for ending in ("", "-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)


async def copy_checkpoints(run_id: str, source: Checkpoints, target: Checkpoints) -> int:
    """Copy a run's checkpoints, with the writes of its finished branches, and return how many can be read back."""
    thread: Any = {"configurable": {"thread_id": run_id}}
    async with source.saver() as reader, target.saver() as writer:
        saved = [each async for each in reader.alist(thread)]
        for each in reversed(saved):
            first: Any = {"configurable": {**each.config["configurable"], "checkpoint_id": None}}
            versions = each.checkpoint["channel_versions"]
            config = await writer.aput(each.parent_config or first, each.checkpoint, each.metadata, versions)
            by_task = defaultdict(list)
            for task, channel, value in each.pending_writes or []:
                by_task[task].append((channel, value))
            for task, writes in by_task.items():
                await writer.aput_writes(config, writes, task)
        copied = [each async for each in writer.alist(thread)]
    if _outline(copied) != _outline(saved):
        raise UsageError(f"the checkpoints of run {run_id} could not be copied whole")
    return len(copied)


def _outline(saved: list[CheckpointTuple]) -> list[tuple[str, list[str], int]]:
    return sorted(
        (each.checkpoint["id"], sorted(each.checkpoint["channel_values"]), len(each.pending_writes or []))
        for each in saved
    )
