"""Send an answer's sentences while the model is still writing the next. None is sent before it is checked."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import takewhile
from typing import Any

from evidencekit.citations.check import Claim, in_order_of_citation
from evidencekit.citations.drafts import DraftCheck
from evidencekit.citations.prose import read_prose
from evidencekit.language.scripts import language_of
from kb_qa.records import Sentence

Heard = Callable[[str, Any], None]  # the kind of an event, and its data
_OPEN_MARKER = re.compile(r"\[[\d, ]*$")


class Teller:
    """Tells a listener the sentences of one answer, each once. If the answer changes course, it says `restart`."""

    def __init__(self, heard: Heard) -> None:
        self._heard = heard
        self._told: list[Sentence] = []

    def tell(self, sentences: list[Sentence]) -> None:
        """Bring the listener up to these, which are the answer so far."""
        if sentences[: len(self._told)] != self._told:
            self._heard("restart", {})
            self._told = []
        for sentence in sentences[len(self._told) :]:
            self._heard("sentence", sentence.model_dump())
        self._told = list(sentences)


class LiveCheck:
    """Checks a draft as it grows. No sentence is judged twice."""

    def __init__(self, check: DraftCheck, teller: Teller | None) -> None:
        self._check = check
        self._teller = teller
        self._judged: dict[tuple[object, ...], Claim] = {}

    async def claims(self, draft: str) -> list[Claim]:
        """Return the checked sentences of a whole draft."""
        return await self._checked(self._written(draft))

    def _written(self, draft: str) -> list[Claim]:
        sections = read_prose(draft, self._check.evidence)
        return [claim for section in sections for claim in section.claims if not claim.is_label]

    async def _checked(self, written: list[Claim]) -> list[Claim]:
        fresh = {_key(claim): claim for claim in written if _key(claim) not in self._judged}
        if fresh:
            self._judged |= zip(fresh, await self._check.claims(list(fresh.values())), strict=True)
        return [self._judged[_key(claim)] for claim in written]

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[Callable[[str], None] | None]:
        """Give the function that takes the draft so far; None if nobody is waiting for it."""
        if self._teller is None:
            yield None
            return
        drafts: asyncio.Queue[str | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()
        following = asyncio.create_task(self._follow(drafts, self._teller))

        def take(draft: str | None) -> None:
            loop.call_soon_threadsafe(drafts.put_nowait, draft)  # a provider may stream in a thread

        try:
            yield take
            take(None)
            await following
        finally:
            following.cancel()

    async def _follow(self, drafts: asyncio.Queue[str | None], teller: Teller) -> None:
        while (draft := await drafts.get()) is not None:
            if not drafts.empty():
                continue
            written = self._written(_OPEN_MARKER.sub("", draft))
            finished = written if draft.endswith("\n") else written[:-1]
            if sound := _until_a_fault(await self._checked(_until_uncited(finished))):
                order = in_order_of_citation(sound)
                teller.tell([Sentence.of(claim, order, language_of(self._check.question)) for claim in sound])


def _key(claim: Claim) -> tuple[object, ...]:
    return claim.text, claim.place and claim.place.shape, *claim.evidence


def _until_uncited(claims: list[Claim]) -> list[Claim]:
    """The marker of a later sentence may still come to cover one that has none."""
    return list(takewhile(lambda claim: claim.evidence, claims))


def _until_a_fault(claims: list[Claim]) -> list[Claim]:
    """A faulty sentence sends the whole draft back."""
    return list(takewhile(lambda claim: claim.is_usable and claim.is_shown, claims))
