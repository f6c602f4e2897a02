"""Ask a model and get something usable: prompts that fit, retries, one second chance, and counted tokens."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.core.tracing import Attributes, span
from evidencekit.models.chat import (
    FATAL,
    ChatModel,
    Conversational,
    Message,
    Reply,
    Tool,
    Wants,
    prompt_tokens,
    tool_tokens,
)
from evidencekit.models.plain_tools import in_plain_text, with_written_calls
from evidencekit.models.replies import answer_of, first_json

M = TypeVar("M", bound=BaseModel)
Prompt = Callable[[int], list[Message]]  # given the tokens that its material may take

_LONGEST_REPLY = 4000  # tokens; some hosted models refuse a limit of 4,096
_LONGEST_THOUGHT = 16_000  # tokens more, for a model whose reasoning counts against the limit
_SHORTEST_REPLY = 200
_ACTING_SHARE = 6  # of the context, for a reply that only calls tools
_TRUSTED = 0.9  # of the room for material: our count of tokens is an estimate, and Ollama cuts a prompt in silence
_BAD_REQUEST = {"http_400", "http_422", "http_501"}
_PLAIN = Wants()
_SHRINKINGS = 3  # how often a prompt that the server finds too large is halved
_UNREACHABLE = {"connection", "dns", "tls", "proxy"}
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


@dataclass(frozen=True)
class _Call:
    purpose: str
    model: str
    prompt: Prompt
    wants: Wants

    def room_in(self, tokens: int) -> int:
        """Return how many of `tokens` are left for the prompt's material."""
        return int((tokens - prompt_tokens(self.prompt(0))) * _TRUSTED)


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
    _without_tools: set[str] = field(default_factory=set, init=False)
    _refused: set[tuple[str, str]] = field(default_factory=set, init=False)  # a model, and "schema" or "stream"
    _timeouts: int = field(default=0, init=False)

    @property
    def name(self) -> str:
        """The provider and the model that writes, as a report shows them."""
        return f"{self.chat.provider}:{self.strong}"

    async def close(self) -> None:
        """Let go of the connection."""
        await self.chat.close()

    async def context_size(self, *, strong: bool = False) -> int:
        """Return how many tokens the model takes that would be asked now."""
        return await self._context_of(self._model(strong))

    async def text(
        self,
        purpose: str,
        prompt: Prompt,
        *,
        strong: bool = False,
        share: int = 4,
        on_text: Callable[[str], None] | None = None,
    ) -> Reply | Failure:
        """Ask for prose. The reply may take one `share` of the context; `truncated` says if that cut it off.

        `on_text` is given the answer so far as it is written, which starts again if the call is repeated.
        """
        wants = Wants(on_text=_without_thinking(on_text) if on_text else None)
        for _ in range(2):
            reply = await self._fitted(_Call(purpose, self._model(strong), prompt, wants), share)
            if isinstance(reply, Failure):
                return reply
            if text := answer_of(reply.text):
                return replace(reply, text=text)
        return Failure("bad_reply", "the model's reply was empty, twice")

    async def json(self, purpose: str, prompt: Prompt, shape: type[M], *, strong: bool = False) -> M | Failure:
        """Ask for an object of this shape, and once more if the model gives none."""

        def insisting(room: int) -> list[Message]:
            return [*prompt(room), _ASK_AGAIN]

        wants = Wants(schema=shape.model_json_schema())
        for asked in (prompt, insisting):
            reply = await self._fitted(_Call(purpose, self._model(strong), asked, wants), share=4)
            if isinstance(reply, Failure):
                return reply
            value = first_json(reply.text, shape)
            if value is not None:
                return value
        return Failure("bad_reply", "the model did not give the JSON asked for, twice")

    async def act(self, purpose: str, prompt: Prompt, tools: Sequence[Tool]) -> Reply | Failure:
        """Ask the strong model for its next step. A server that refuses tools is given them in plain text."""
        model = self._model(strong=True)
        reply: Reply | Failure | None = None
        if isinstance(self.chat, Conversational) and model not in self._without_tools:
            reply = await self._fitted(_Call(purpose, model, prompt, Wants(tools)), _ACTING_SHARE)
        if reply is None or _may_object_to(Wants(tools), reply):
            plain = _Call(purpose, model, lambda room: in_plain_text(prompt(room), tools), Wants())
            reply = await self._fitted(plain, _ACTING_SHARE)
            if isinstance(reply, Reply):
                self._without_tools.add(model)
        if isinstance(reply, Failure):
            return reply
        reply = replace(reply, text=answer_of(reply.text))
        return reply if reply.calls else with_written_calls(reply, tools)

    async def _fitted(self, call: _Call, share: int) -> Reply | Failure:
        """Ask, and ask again with room to think if the model's reasoning crowded out its answer."""
        context = await self._context_of(call.model)
        limit = min(context // share, _LONGEST_REPLY)
        context -= tool_tokens(call.wants.tools)
        if call.model not in self._thinkers:
            reply = await self._shrinking(call, context - limit, limit)
            if not _thought_too_long(reply):
                return reply
            self._thinkers.add(call.model)
        wanted = limit + _LONGEST_THOUGHT
        for_prompt = max(context // 2, context - wanted)
        left_over = context - prompt_tokens(call.prompt(call.room_in(for_prompt)))
        reply = await self._shrinking(call, for_prompt, max(limit, min(wanted, left_over)))
        if isinstance(reply, Reply) and reply.truncated and not answer_of(reply.text) and not reply.calls:
            return _NO_ROOM_TO_THINK
        return reply

    async def _shrinking(self, call: _Call, tokens: int, limit: int) -> Reply | Failure:
        """Send a prompt of at most `tokens`, and less if the server says that it is too much."""
        instructions = prompt_tokens(call.prompt(0))
        room = call.room_in(tokens)
        messages = call.prompt(room)
        reply = await self._plainer_if_refused(call, messages, limit)
        for _ in range(_SHRINKINGS):
            if isinstance(reply, Reply) or reply.reason != "too_large":
                break
            room = min(room, prompt_tokens(messages) - instructions) // 2
            smaller = call.prompt(room)
            if smaller == messages and limit <= _LONGEST_REPLY:
                break
            messages = smaller
            limit = max(_SHORTEST_REPLY, limit // 2)
            reply = await self._plainer_if_refused(call, messages, limit)
        return reply

    async def _plainer_if_refused(self, call: _Call, messages: list[Message], limit: int) -> Reply | Failure:
        """A schema and a stream only help, so a server that rejects one is asked without it from then on."""
        feature = (call.model, "schema" if call.wants.schema else "stream")
        wants = Wants(call.wants.tools) if feature in self._refused else call.wants
        reply = await self.send(call.purpose, call.model, messages, limit, wants)
        if wants.tools or not _may_object_to(wants, reply):
            return reply
        reply = await self.send(call.purpose, call.model, messages, limit)
        if isinstance(reply, Reply):
            self._refused.add(feature)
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

    async def send(
        self, purpose: str, model: str, messages: list[Message], limit: int, wants: Wants = _PLAIN
    ) -> Reply | Failure:
        """Make one call as it is given, under the meter and the guard."""

        def attempt() -> Awaitable[Reply | Failure]:
            if wants != _PLAIN and isinstance(self.chat, Conversational):
                return self.chat.converse(model, messages, limit, wants)
            return self.chat.complete(model, messages, limit)

        size = prompt_tokens(messages) + tool_tokens(wants.tools)
        async with self.meter.admit(model, size, limit) as refusal:
            if stop := self.broken or refusal:
                return stop
            with span(f"chat {model}", self._described(purpose, model)) as add:
                reply = await self.guard.call("the model", attempt)
                add(_outcome_of(reply))
            if isinstance(reply, Reply):
                self._timeouts = 0
                await self.meter.record(purpose, model, reply)
            elif purpose != "vision" and not _may_object_to(wants, reply):
                self._stop_if_lost(reply)
            return reply

    def _described(self, purpose: str, model: str) -> Attributes:
        names = {"operation.name": "chat", "provider.name": self.chat.provider, "request.model": model}
        return {"purpose": purpose, **{f"gen_ai.{name}": value for name, value in names.items()}}

    def _stop_if_lost(self, failure: Failure) -> None:
        if failure.reason == "timeout":
            self._timeouts += 1
        if failure.reason in FATAL | _UNREACHABLE or self._timeouts >= _MOST_TIMEOUTS:
            self.broken = failure


def _outcome_of(reply: Reply | Failure) -> Attributes:
    if isinstance(reply, Failure):
        return {"error.type": reply.reason}
    return {"gen_ai.usage.input_tokens": reply.prompt_tokens, "gen_ai.usage.output_tokens": reply.completion_tokens}


def _thought_too_long(reply: Reply | Failure) -> bool:
    if isinstance(reply, Failure) or not reply.truncated:
        return False
    return reply.reasoned or not (reply.text.strip() or reply.calls)


def _may_object_to(wants: Wants, reply: Reply | Failure) -> bool:
    """Say whether a refusal may be of what was wanted. For tools, llama.cpp answers 500 and OpenRouter 404."""
    if isinstance(reply, Reply) or wants == _PLAIN:
        return False
    return reply.reason in _BAD_REQUEST or (bool(wants.tools) and "tool" in reply.detail)


def _without_thinking(on_text: Callable[[str], None]) -> Callable[[str], None]:
    def show(so_far: str) -> None:
        if answer := answer_of(so_far):
            on_text(answer)

    return show
