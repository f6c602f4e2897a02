"""Deliver what is queued. A row goes only once its target has taken it, so delivery is at least once."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.outcomes import Failure, needs_extra
from evidencekit.core.text import clip, squeeze
from evidencekit.core.threads import abandonable
from research_assistant.ambient.inbox import Inbox
from research_assistant.ambient.model import Message
from research_assistant.ambient.tables import outbox

Sender = Callable[[Message], Awaitable[Failure | None]]


def apprise_sender(url: str) -> Sender:
    def send(message: Message) -> Failure | None:
        try:
            import apprise
        except ImportError:
            return Failure("missing_extra", needs_extra("NOTIFY_URLS", "notify"))
        service, scheme = apprise.Apprise(), url.partition(":")[0]
        if not service.add(url):
            return Failure("bad_url", f"Apprise does not understand this {scheme} address")
        # As plain text: a page's words must not become markup in a mail or a chat.
        sent = service.notify(
            title=clip(squeeze(message.title), 200), body=message.body, body_format=apprise.NotifyFormat.TEXT
        )
        return None if sent else Failure("not_delivered", f"the {scheme} service did not accept it")

    return lambda message: abandonable(lambda: send(message))


@dataclass
class Outbox:
    inbox: Inbox
    senders: Mapping[str, Sender]
    clock: Clock
    lock: Path

    def waiting(self, due_by: str = "~") -> list[Any]:
        return self.inbox.database.rows(select(outbox).where(outbox.c.due_at <= due_by).order_by(outbox.c.item_id))

    async def flush(self) -> None:
        if not await asyncio.to_thread(self.waiting, stamp(self.clock())):
            return
        try:
            held = FileLock(self.lock, thread_local=False).acquire(timeout=0)
        except Timeout:
            return  # another process is delivering
        with held:
            queues = defaultdict(list)
            for row in await asyncio.to_thread(self.waiting, stamp(self.clock())):
                queues[row.target].append(row)
            await asyncio.gather(*(self._drain(rows) for target, rows in queues.items() if target in self.senders))

    async def _drain(self, rows: list[Any]) -> None:
        database = self.inbox.database
        for row in rows:
            failure = await self.senders[row.target](await asyncio.to_thread(self.inbox.get, row.item_id))
            this = (outbox.c.item_id == row.item_id, outbox.c.target == row.target)
            if failure is None:
                await asyncio.to_thread(database.change, delete(outbox).where(*this))
                continue
            due = self.clock() + timedelta(seconds=min(5 * 2 ** min(row.attempts, 10), 3600))
            later = (
                update(outbox).where(*this).values(due_at=stamp(due), attempts=row.attempts + 1, problem=str(failure))
            )
            await asyncio.to_thread(database.change, later)
            return  # the rest of this target's queue waits for the next flush, so a dead one costs one timeout
