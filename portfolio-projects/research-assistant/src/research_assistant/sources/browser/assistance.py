"""Where a model helps the browser: picking a move, and reading a picture."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence
from evidencekit.models.vision import read_picture
from research_assistant.sources.browser.job import Job

T = TypeVar("T")
_TASK = 'You steer a browser. Pick the move most likely to reach the answer. Reply with JSON: {"move": 0}'


class Choice(BaseModel):
    """The model's reply: the number of a move."""

    move: int


def assisted(job: Job, client: ModelClient, vision_model: str | None) -> Job:
    """Return a job that has the model's help."""
    helper = _Helper(client, vision_model or "", asyncio.get_running_loop())
    return replace(job, choose=helper.choose, see=helper.see if vision_model else None)


@dataclass
class _Helper:
    client: ModelClient
    vision_model: str
    loop: asyncio.AbstractEventLoop  # the model's connections belong to it, and the browser has its own
    gave_up: bool = False

    async def _at_home(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self.loop))

    async def choose(self, question: str, moves: list[str]) -> int | None:
        if self.gave_up:
            return None
        listed = "\n".join(f"{number}: {clip(move, 150)}" for number, move in enumerate(moves))
        messages = [
            {"role": "system", "content": f"{_TASK} {DATA_RULE}"},
            {"role": "user", "content": f"{fence('moves', listed)}\nQuestion: {question}"},
        ]
        choice = await self._at_home(self.client.json("browse", lambda room: messages, Choice))
        if isinstance(choice, Failure):
            self.gave_up = True
            return None
        return choice.move

    async def see(self, picture: bytes) -> str | Failure:
        return await self._at_home(read_picture(self.client, self.vision_model, picture))
