"""Where a model helps the browser: picking a move, and reading a picture."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence
from evidencekit.models.vision import read_picture
from research_assistant.browser.job import Job

T = TypeVar("T")


class Choice(BaseModel):
    move: int


def assisted(job: Job, client: ModelClient, vision_model: str | None) -> Job:
    """The model's connections belong to the caller's event loop, so the browser's thread calls back into it."""
    loop = asyncio.get_running_loop()
    usable = True

    async def at_home(work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

    async def choose(question: str, moves: list[str]) -> int | None:
        nonlocal usable

        def prompt(_: int) -> list[Message]:
            listed = fence("moves", "\n".join(f"{at}: {clip(move, 150)}" for at, move in enumerate(moves)))
            task = 'You steer a browser. Pick the move most likely to reach the answer. Reply with JSON: {"move": 0}'
            return [
                {"role": "system", "content": f"{task} {DATA_RULE}"},
                {"role": "user", "content": f"{listed}\nQuestion: {question}"},
            ]

        choice = await at_home(client.json("browse", prompt, Choice)) if usable else None
        usable = isinstance(choice, Choice)
        return choice.move if isinstance(choice, Choice) else None

    async def see(picture: bytes) -> str | Failure:
        return await at_home(read_picture(client, vision_model or "", picture))

    return replace(job, choose=choose, see=see if vision_model else None)
