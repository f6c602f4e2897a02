"""Publish a report to a folder or a webhook, so that repeating the attempt has no second effect."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.evidence import digest
from evidencekit.core.files import slug, write_atomically
from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.net.transport import Response, Transport
from research_assistant.domain.places import is_webhook, shown
from research_assistant.domain.result import Publication, Result


class Receipts(Protocol):
    """Where it is remembered what has gone out."""

    def was_published(self, key: str) -> bool:
        """Say whether the publication with this key has gone out."""

    def note_published(self, key: str, at: str) -> None:
        """Record that it has."""


@dataclass
class Publisher:
    """Sends each report to each target once."""

    receipts: Receipts
    guard: Guard
    clock: Clock
    seconds: float = 20

    def key(self, result: Result, target: str) -> str:
        """Return the idempotency key: the same for every attempt at one run and target."""
        return digest(f"{result.run_id}\n{target}")[:32]

    async def publish(self, result: Result, target: str, *, dry_run: bool = False) -> Publication:
        """Publish a report, unless that has been done."""
        key = self.key(result, target)
        outcome = Publication(status="published", target=shown(target), key=key)
        if await asyncio.to_thread(self.receipts.was_published, key):
            return outcome.model_copy(update={"detail": "already published; nothing was sent"})
        if dry_run:
            return outcome.model_copy(update={"status": "dry_run", "detail": "nothing was sent"})
        send = self._post if is_webhook(target) else _write
        failure = await send(result, target, key)
        if failure:
            return outcome.model_copy(update={"status": "failed", "detail": str(failure)})
        # A kill before this line repeats the attempt under the same key, which the receiver recognises.
        await asyncio.to_thread(self.receipts.note_published, key, stamp(self.clock()))
        return outcome

    async def _post(self, result: Result, url: str, key: str) -> Failure | None:
        transport = Transport()
        payload = {"idempotency_key": key, **result.public(), "publication": None, "report_path": None}

        async def attempt() -> Response | Failure:
            reply = await transport.send(url, seconds=self.seconds, headers={"Idempotency-Key": key}, payload=payload)
            if isinstance(reply, Response) and reply.status >= 300:
                return reply.failure()
            return reply

        try:
            reply = await self.guard.call("the webhook", attempt)
        finally:
            await transport.close()
        return reply if isinstance(reply, Failure) else None


async def _write(result: Result, folder: str, key: str) -> Failure | None:
    path = Path(folder, f"{slug(result.question)}-{key[:12]}.md")
    try:
        await asyncio.to_thread(write_atomically, path, result.markdown.encode())
    except OSError as error:
        return Failure("unwritable", f"{folder}: {error.strerror}")
    return None
