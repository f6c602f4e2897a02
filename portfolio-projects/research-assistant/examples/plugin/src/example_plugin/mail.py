"""A source: `--source mbox:///home/me/team.mbox`."""

import asyncio
import mailbox
from contextlib import closing
from email import message_from_binary_file, policy
from typing import Any, Self

from evidencekit.api import Block, Document, SubQuestion, UsageError
from research_assistant.api import Haul, Setup, Source


class Mailbox(Source):
    """Each mail is one document."""

    schemes = ("mbox",)

    def __init__(self, haul: Haul) -> None:
        self._haul = haul

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self:
        """Read the mailbox, once for the run."""
        now = setup.journal.clock().isoformat(timespec="seconds")
        return cls(await asyncio.to_thread(_read_mailbox, place, now))

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """Offer every mail. Ranking and quoting are done for us."""
        return self._haul


def _read_mailbox(place: str, now: str) -> Haul:
    try:
        box = mailbox.mbox(place.removeprefix("mbox://"), _parse, create=False)
    except mailbox.NoSuchMailboxError:
        raise UsageError(f"there is no mailbox at {place}") from None
    documents = []
    with closing(box):
        for number, mail in box.items():
            body = mail.get_body(["plain"])
            blocks = [Block("text", body.get_content().strip())] if body else []
            documents.append(Document(f"{place}#{number}", str(mail["Subject"]), blocks, via="mbox", accessed_at=now))
    return Haul.of(documents)


def _parse(stream: Any) -> Any:
    return message_from_binary_file(stream, policy=policy.default)
