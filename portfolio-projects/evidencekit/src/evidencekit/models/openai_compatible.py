"""Any server that speaks OpenAI's chat protocol. It is one POST, so the SDK's import time is not paid."""

from collections.abc import Mapping
from typing import Any, Self

from evidencekit.core.outcomes import Failure
from evidencekit.core.settings import SharedSettings, revealed
from evidencekit.models.chat import Message, Provider, Reply
from evidencekit.models.completions import from_stream, read_completion
from evidencekit.models.context_size import HOSTED_CONTEXT, ContextProbe, is_hosted
from evidencekit.models.patience import Patience
from evidencekit.models.refusals import error_inside, read_error
from evidencekit.net.transport import Response, Transport, bearer

OPENAI_URL = "https://api.openai.com/v1"
_LONGEST_QUEUE = 32  # replies that one call may wait behind


class OpenAICompatible(Provider):
    """OpenAI, DeepSeek, Ollama, vLLM and the like."""

    provider = "openai"

    def __init__(
        self, base_url: str, api_key: str, seconds: float, extra_body: Mapping[str, Any] | None = None
    ) -> None:
        self._base_url = base_url
        self._key = api_key
        self._extra_body = extra_body or {}
        self._patience = Patience(seconds)
        self._transport = Transport()
        self._limit_field = "max_tokens"

    @classmethod
    def from_settings(cls, settings: SharedSettings) -> Self:
        """Use OPENAI_BASE_URL and OPENAI_API_KEY."""
        url = settings.openai_base_url or OPENAI_URL
        return cls(url, revealed(settings.openai_api_key), settings.llm_timeout, settings.llm_extra_body)

    async def context_size(self, model: str) -> int | None:
        """Ask the server. Where it does not tell, only a hosted model is taken to be large."""
        told = await ContextProbe(self._transport, self._base_url, self._key, self._patience.seconds).size(model)
        if told is None and is_hosted(self._base_url):
            return HOSTED_CONTEXT
        return told

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure:
        """Post one chat completion."""
        limit_field = self._limit_field
        response = await self._post({**self._extra_body, "model": model, "messages": messages, limit_field: max_tokens})
        if isinstance(response, Failure):
            return response
        if response.status == 400 and limit_field == "max_tokens" and b"max_completion_tokens" in response.body:
            self._limit_field = "max_completion_tokens"  # what OpenAI's reasoning models call it
            return await self.complete(model, messages, max_tokens)
        return self._read(response, messages)

    async def _post(self, payload: dict[str, Any]) -> Response | Failure:
        url = f"{self._base_url}/chat/completions"
        seconds = self._patience.seconds
        try:
            async with self._patience.waiting():
                return await self._transport.send(
                    url, seconds=seconds * _LONGEST_QUEUE, headers=bearer(self._key), payload=payload
                )
        except TimeoutError:
            return Failure("timeout", f"no complete answer in {seconds:g} s; LLM_TIMEOUT sets that", transient=True)

    def _read(self, response: Response, messages: list[Message]) -> Reply | Failure:
        text = response.body.decode("utf-8", "replace")
        is_stream = text.lstrip().startswith(("data:", ":"))
        body = from_stream(text) if is_stream else response.json()
        wait = response.failure().retry_after
        if response.status >= 300:
            return read_error(response.status, body or text[:300], wait, self._key)
        if error := error_inside(body):
            return read_error(response.status, {"error": error}, wait, self._key)
        return read_completion(body, messages)

    async def close(self) -> None:
        """Close the connections."""
        await self._transport.close()
