"""The seam for language models: what a provider must offer, and what a reply is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from evidencekit.core.outcomes import Failure
from evidencekit.language.scripts import estimate_tokens

if TYPE_CHECKING:
    from evidencekit.core.settings import SharedSettings

Message = dict[str, Any]  # as in OpenAI's chat protocol
FATAL = {"auth", "balance", "quota", "unknown_model", "missing_extra"}  # no later call in the run can succeed
_IMAGE_TOKENS = 1500  # providers differ; this is on the safe side
_MESSAGE_TOKENS = 4  # for its role and separators


@dataclass(frozen=True)
class Reply:
    """What a model wrote, and what that cost."""

    text: str
    prompt_tokens: int
    completion_tokens: int
    truncated: bool = False
    estimated: bool = False  # the server reported no usage
    reasoned: bool = False  # some of its tokens went on thinking, which is not in the answer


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
    return sum(_content_tokens(message["content"]) + _MESSAGE_TOKENS for message in messages)


def _content_tokens(content: Any) -> int:
    if isinstance(content, str):
        return estimate_tokens(content)
    return sum(estimate_tokens(part["text"]) if "text" in part else _IMAGE_TOKENS for part in content)
