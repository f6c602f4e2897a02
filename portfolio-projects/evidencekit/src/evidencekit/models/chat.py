"""The seam for language models: what a provider must offer, and what a reply is."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, runtime_checkable

from evidencekit.core.outcomes import Failure
from evidencekit.language.scripts import estimate_tokens

if TYPE_CHECKING:
    from evidencekit.core.settings import SharedSettings

Message = dict[str, Any]  # as in OpenAI's chat protocol
FATAL = {"auth", "balance", "quota", "unknown_model", "missing_extra"}  # no later call in the run can succeed
_IMAGE_TOKENS = 1500  # providers differ; this is on the safe side
_MESSAGE_TOKENS = 4  # for its role and separators


@dataclass(frozen=True)
class Tool:
    """Something that a model may ask for. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def declaration(self) -> dict[str, Any]:
        """It, as the protocol declares a tool."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class ToolCall:
    """A model's request for a tool."""

    id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    echo: dict[str, Any] = field(default_factory=dict)  # what must go back with it, such as Gemini's signature

    def answered(self, text: str) -> Message:
        """Return the message that gives its result."""
        return {"role": "tool", "tool_call_id": self.id, "content": text}


@dataclass(frozen=True)
class Wants:
    """What a call asks for beyond plain text."""

    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None  # of the JSON that the reply should be
    on_text: Callable[[str], None] | None = None  # asks for a stream, and is given all the text so far


@dataclass(frozen=True)
class Reply:
    """What a model wrote, and what that cost."""

    text: str
    prompt_tokens: int
    completion_tokens: int
    truncated: bool = False
    estimated: bool = False  # the server reported no usage
    reasoned: bool = False  # some of its tokens went on thinking, which is not in the answer
    calls: tuple[ToolCall, ...] = ()
    echo: dict[str, Any] = field(default_factory=dict)  # its reasoning fields: DeepSeek wants them back in a tool loop

    @property
    def message(self) -> Message:
        """It, as the next prompt of the same conversation must hold it."""
        message: Message = {**self.echo, "role": "assistant", "content": self.text}
        for call in self.calls:
            function = {"name": call.name, "arguments": call.arguments}
            sent = {**call.echo, "id": call.id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(sent)
        return message


class ChatModel(Protocol):
    """A connection to a model server.

        reply = await chat.complete("glm-4-flash", [{"role": "user", "content": "Hello"}], 100)

    gives a `Reply`, or a `Failure`. Retries, budgets and fitting the prompt are the caller's.
    """

    @property
    def provider(self) -> str:
        """The name that reports show before the model's."""

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure:
        """Ask once. Mark a failure `transient` if asking again could help."""

    async def close(self) -> None:
        """Let go of any connections."""


@runtime_checkable
class Conversational(Protocol):
    """A `ChatModel` that also has tools, schemas and streams. One that has not is asked in plain text."""

    async def converse(self, model: str, messages: list[Message], max_tokens: int, wants: Wants) -> Reply | Failure:
        """Ask once, as `complete` does."""


class Provider(ChatModel, Protocol):
    """A `ChatModel` that can be built from the settings.

    Name the class in the `evidencekit.providers` entry points, and choose it with LLM_PROVIDER.
    """

    default_model: ClassVar[str] = ""  # for when LLM_MODEL is not set

    @classmethod
    def from_settings(cls, settings: "SharedSettings") -> Self:
        """Prepare a connection, without calling the server yet."""

    async def context_size(self, model: str) -> int | None:
        """Return how many tokens a model takes, or None if that is not known. LLM_CONTEXT_TOKENS overrides it."""
        return None


def prompt_tokens(messages: list[Message]) -> int:
    """Estimate how many tokens a prompt takes."""
    return sum(map(_message_tokens, messages))


def tool_tokens(tools: Sequence[Tool]) -> int:
    """Estimate how many tokens the declarations of some tools add to a prompt."""
    return sum(estimate_tokens(json.dumps(tool.declaration, ensure_ascii=False)) for tool in tools)


def _message_tokens(message: Message) -> int:
    beside = [value for name, value in message.items() if name not in ("role", "content")]
    tokens = _content_tokens(message["content"]) + _MESSAGE_TOKENS
    return tokens + sum(estimate_tokens(json.dumps(value, ensure_ascii=False)) for value in beside)


def _content_tokens(content: Any) -> int:
    if isinstance(content, str):
        return estimate_tokens(content)
    return sum(estimate_tokens(part["text"]) if "text" in part else _IMAGE_TOKENS for part in content)
