"""Ask a model and get something usable: prompts that fit, retries, one second chance, and counted tokens."""

import asyncio
from collections.abc import Awaitable, Callable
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

_LONGEST_REPLY = 4000  # tokens; some hosted models refuse a limit of 4,096
_LONGEST_THOUGHT = 16_000  # tokens more, for a model whose reasoning counts against the limit
_SHORTEST_REPLY = 200
_SHRINKINGS = 3  # how often a prompt that the server finds too large is halved
_UNREACHABLE = {"connection", "dns"}
_MOST_TIMEOUTS = 2  # in a row. One slow reply does not show that the model is gone.
_NO_ROOM_TO_THINK = Failure(
    "thinking",
    "the model spent its whole reply on reasoning; raise LLM_CONTEXT_TOKENS, or turn thinking off in LLM_EXTRA_BODY",
)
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
    ask_context: Callable[[str], Awaitable[int | None]] | None = None  # what it gives for a model replaces `context`
    _contexts: dict[str, int] = field(default_factory=dict, init=False)
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    _thinkers: set[str] = field(default_factory=set, init=False)  # the models that need room to reason
    _timeouts: int = field(default=0, init=False)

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
        """Ask, and ask again with room to think if the model's reasoning crowded out its answer."""
        model = self._model(strong)
        context = await self._context_of(model)
        limit = min(context // share, _LONGEST_REPLY)
        if model not in self._thinkers:
            reply = await self._shrinking(purpose, model, prompt, context - limit, limit)
            if not _thought_too_long(reply):
                return reply
            self._thinkers.add(model)
        wanted = limit + _LONGEST_THOUGHT
        for_prompt = max(context // 2, context - wanted)
        instructions = prompt_tokens(prompt(0))
        left_over = context - prompt_tokens(prompt(for_prompt - instructions))
        reply = await self._shrinking(purpose, model, prompt, for_prompt, max(limit, min(wanted, left_over)))
        if isinstance(reply, Reply) and reply.truncated and not answer_of(reply.text):
            return _NO_ROOM_TO_THINK
        return reply

    async def _shrinking(self, purpose: str, model: str, prompt: Prompt, tokens: int, limit: int) -> Reply | Failure:
        """Send a prompt of at most `tokens`, and less if the server says that it is too much."""
        instructions = prompt_tokens(prompt(0))
        room = tokens - instructions
        messages = prompt(room)
        reply = await self.send(purpose, model, messages, limit)
        for _ in range(_SHRINKINGS):
            if isinstance(reply, Reply) or reply.reason != "too_large":
                break
            room = min(room, prompt_tokens(messages) - instructions) // 2
            smaller = prompt(room)
            if smaller == messages and limit <= _LONGEST_REPLY:
                break
            messages = smaller
            limit = max(_SHORTEST_REPLY, limit // 2)
            reply = await self.send(purpose, model, messages, limit)
        return reply

    def _model(self, strong: bool) -> str:
        return self.strong if strong and not self.meter.prefers_fast() else self.fast

    async def _context_of(self, model: str) -> int:
        if self.ask_context is None or self.broken:
            return self.context
        async with self._asking:
            if model not in self._contexts:
                self._contexts[model] = await self.ask_context(model) or self.context
        return self._contexts[model]

    async def send(self, purpose: str, model: str, messages: list[Message], limit: int) -> Reply | Failure:
        """Make one call as it is given, under the meter and the guard."""
        async with self.meter.admit(model, prompt_tokens(messages), limit) as refusal:
            if stop := self.broken or refusal:
                return stop
            reply = await self.guard.call("the model", lambda: self.chat.complete(model, messages, limit))
            if isinstance(reply, Reply):
                self._timeouts = 0
                await self.meter.record(purpose, model, reply)
            elif purpose != "vision":
                self._stop_if_lost(reply)
            return reply

    def _stop_if_lost(self, failure: Failure) -> None:
        if failure.reason == "timeout":
            self._timeouts += 1
        if failure.reason in FATAL | _UNREACHABLE or self._timeouts >= _MOST_TIMEOUTS:
            self.broken = failure


def _thought_too_long(reply: Reply | Failure) -> bool:
    if isinstance(reply, Failure) or not reply.truncated:
        return False
    return reply.reasoned or not reply.text.strip()
