"""Any server that speaks OpenAI's chat protocol. It is one POST, so the SDK's import time is not paid."""

from typing import Self

from evidencekit.core.outcomes import Failure
from evidencekit.core.settings import SharedSettings, revealed
from evidencekit.models.chat import Message, Provider, Reply
from evidencekit.models.completions import from_stream, read_completion, read_error
from evidencekit.net.transport import Response, Transport, bearer

OPENAI_URL = "https://api.openai.com/v1"


class OpenAICompatible(Provider):
    """OpenAI, DeepSeek, Ollama, vLLM and the like."""

    provider = "openai"

    def __init__(self, base_url: str, api_key: str, seconds: float) -> None:
        self._url = f"{base_url}/chat/completions"
        self._key = api_key
        self._seconds = seconds
        self._transport = Transport()
        self._limit_field = "max_tokens"

    @classmethod
    def from_settings(cls, settings: SharedSettings) -> Self:
        """Use OPENAI_BASE_URL and OPENAI_API_KEY."""
        return cls(settings.openai_base_url or OPENAI_URL, revealed(settings.openai_api_key), settings.llm_timeout)

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure:
        """Post one chat completion."""
        limit_field = self._limit_field
        response = await self._transport.send(
            self._url,
            seconds=self._seconds,
            headers=bearer(self._key),
            payload={"model": model, "messages": messages, limit_field: max_tokens},
        )
        if isinstance(response, Failure):
            return response
        if response.status == 400 and limit_field == "max_tokens" and b"max_completion_tokens" in response.body:
            self._limit_field = "max_completion_tokens"  # what OpenAI's reasoning models call it
            return await self.complete(model, messages, max_tokens)
        return self._read(response, messages)

    def _read(self, response: Response, messages: list[Message]) -> Reply | Failure:
        text = response.body.decode("utf-8", "replace")
        is_stream = text.lstrip().startswith(("data:", ":"))
        body = from_stream(text) if is_stream else response.json()
        holds_error = isinstance(body, dict) and body.get("error")
        if response.status >= 300 or holds_error:
            return read_error(response.status, body or text[:300], response.failure().retry_after, self._key)
        return read_completion(body, messages)

    async def close(self) -> None:
        """Close the connections."""
        await self._transport.close()
