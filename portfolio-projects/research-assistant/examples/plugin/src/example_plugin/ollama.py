"""A provider: Ollama's own protocol, with `LLM_PROVIDER=ollama`."""

import os
from typing import Self

import aiohttp

from evidencekit.api import Failure, Message, Provider, Reply, SharedSettings


class Ollama(Provider):
    """Retries, budgets and the citation check are done around it."""

    provider = "ollama"

    def __init__(self, url: str, seconds: float) -> None:
        self._url = url
        self._timeout = aiohttp.ClientTimeout(seconds)

    @classmethod
    def from_settings(cls, settings: SharedSettings) -> Self:
        """Use OLLAMA_URL and LLM_TIMEOUT."""
        return cls(os.environ.get("OLLAMA_URL", "http://127.0.0.1:11434"), settings.llm_timeout)

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure:
        """Ask once."""
        asked = {"model": model, "messages": messages, "stream": False, "options": {"num_predict": max_tokens}}
        try:
            async with aiohttp.request("POST", f"{self._url}/api/chat", json=asked, timeout=self._timeout) as response:
                response.raise_for_status()
                body = await response.json()
        except (aiohttp.ClientError, TimeoutError) as error:
            return Failure("connection", str(error), transient=True)
        cut_off = body["done_reason"] == "length"
        return Reply(body["message"]["content"], body["prompt_eval_count"], body["eval_count"], cut_off)
