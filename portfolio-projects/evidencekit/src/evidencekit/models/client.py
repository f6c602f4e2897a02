"""Ask a model and get something usable: prompts that fit, retries, one second chance, and counted tokens."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.models.chat import FATAL, ChatModel, Message, Reply, prompt_tokens
from evidencekit.models.replies import answer_of, first_json

M = TypeVar("M", bound=BaseModel)
Prompt = Callable[[int], list[Message]]  # given the tokens that its material may take

_LONGEST_REPLY = 4096  # tokens
_SHORTEST_REPLY = 200
_SHRINKINGS = 3  # how often a prompt that the server finds too large is halved
_UNREACHABLE = {"timeout", "connection", "dns"}
_ASK_AGAIN = {"role": "user", "content": "That was not usable. Reply with only the JSON object described."}


class Meter(Protocol):
    """Admits calls and counts what they cost."""

    def prefers_fast(self) -> bool:
        """Say whether so much is spent that the cheaper model should do everything."""

    def admit(self, model: str, prompt: int, completion: int) -> AbstractAsyncContextManager[Failure | None]:
        """Reserve room for one call. The context gives a `Failure` if the call may not be made."""

    async def record(self, purpose: str, model: str, reply: Reply) -> None:
        """Count a reply."""


@dataclass
class Usage:
    """The plainest meter: it admits everything."""

    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated: bool = False

    def prefers_fast(self) -> bool:
        """Never."""
        return False

    def admit(self, model: str, prompt: int, completion: int) -> AbstractAsyncContextManager[Failure | None]:
        """Admit the call."""
        return nullcontext()

    async def record(self, purpose: str, model: str, reply: Reply) -> None:
        """Add a reply to the totals."""
        self.model_calls += 1
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens
        self.estimated |= reply.estimated


@dataclass
class ModelClient:
    """One run's use of a model. After a failure that cannot pass, it stops calling."""

    chat: ChatModel
    strong: str
    fast: str
    context: int
    guard: Guard = field(default_factory=Guard)
    meter: Meter = field(default_factory=Usage)
    broken: Failure | None = None

    @property
    def name(self) -> str:
        """The provider and the model that writes, as a report shows them."""
        return f"{self.chat.provider}:{self.strong}"

    async def close(self) -> None:
        """Let go of the connection."""
        await self.chat.close()

    async def text(self, purpose: str, prompt: Prompt, *, strong: bool = False, share: int = 4) -> Reply | Failure:
        """Ask for prose. The reply may take one `share` of the context; `truncated` says if that cut it off."""
        for _ in range(2):
            reply = await self._fitted(purpose, prompt, strong, share)
            if isinstance(reply, Failure):
                return reply
            if text := answer_of(reply.text):
                return replace(reply, text=text)
        return Failure("bad_reply", "the model's reply was empty, twice")

    async def json(self, purpose: str, prompt: Prompt, shape: type[M]) -> M | Failure:
        """Ask the fast model for an object of this shape, and once more if it gives none."""

        def insisting(room: int) -> list[Message]:
            return [*prompt(room), _ASK_AGAIN]

        for asked in (prompt, insisting):
            reply = await self._fitted(purpose, asked, strong=False, share=4)
            if isinstance(reply, Failure):
                return reply
            value = first_json(reply.text, shape)
            if value is not None:
                return value
        return Failure("bad_reply", "the model did not give the JSON asked for, twice")

    async def _fitted(self, purpose: str, prompt: Prompt, strong: bool, share: int) -> Reply | Failure:
        """Send as much material as the context holds, and less if the server says that it is too much."""
        limit = min(self.context // share, _LONGEST_REPLY)
        instructions = prompt_tokens(prompt(0))
        room = self.context - limit - instructions
        messages = prompt(room)
        reply = await self.send(purpose, self._model(strong), messages, limit)
        for _ in range(_SHRINKINGS):
            if isinstance(reply, Reply) or reply.reason != "too_large":
                break
            room = min(room, prompt_tokens(messages) - instructions) // 2
            limit = max(_SHORTEST_REPLY, limit // 2)
            smaller = prompt(room)
            if smaller == messages:
                break
            messages = smaller
            reply = await self.send(purpose, self._model(strong), messages, limit)
        return reply

    def _model(self, strong: bool) -> str:
        return self.strong if strong and not self.meter.prefers_fast() else self.fast

    async def send(self, purpose: str, model: str, messages: list[Message], limit: int) -> Reply | Failure:
        """Make one call as it is given, under the meter and the guard."""
        async with self.meter.admit(model, prompt_tokens(messages), limit) as refusal:
            if stop := self.broken or refusal:
                return stop
            reply = await self.guard.call("the model", lambda: self.chat.complete(model, messages, limit))
            if isinstance(reply, Reply):
                await self.meter.record(purpose, model, reply)
            elif purpose != "vision" and reply.reason in FATAL | _UNREACHABLE:
                self.broken = reply
            return reply
