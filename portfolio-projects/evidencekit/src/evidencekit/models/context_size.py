"""Asking a server how many tokens its model can take.

Only the size that is being served counts. Ollama and llama.cpp also tell the size that a model was trained for,
which is usually far more.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from evidencekit.core.outcomes import Failure
from evidencekit.net.addresses import host_of, is_local
from evidencekit.net.transport import Transport, bearer

HOSTED_CONTEXT = 128_000  # what today's hosted models take at least. One that takes less refuses, and is sent less.
_PLAUSIBLE = range(1024, 100_000_000)
_SECONDS = 5


def is_hosted(url: str) -> bool:
    """Say whether an address looks like a provider's, and not like a server that the user runs."""
    return urlsplit(url).scheme == "https" and not is_local(host_of(url))


@dataclass(frozen=True)
class ContextProbe:
    """The questions that OpenAI-compatible servers answer beside the protocol."""

    transport: Transport
    base_url: str
    key: str
    loading_seconds: float

    async def size(self, model: str) -> int | None:
        """Return the context of a model, or None where the server does not tell."""
        for ask in (self._from_listing, self._from_llama_cpp, self._from_ollama):
            size = await ask(model)
            if isinstance(size, int) and size in _PLAUSIBLE:
                return size
        return None

    @property
    def _root(self) -> str:
        return self.base_url.removesuffix("/v1")

    async def _from_listing(self, model: str) -> Any:
        listing = await self._ask(f"{self.base_url}/models")
        entry = _entry(listing.get("data"), "id", model)
        return entry.get("max_model_len") or entry.get("context_length")  # vLLM's name, and OpenRouter's

    async def _from_llama_cpp(self, model: str) -> Any:
        properties = await self._ask(f"{self._root}/props?model={quote(model, safe='')}")
        defaults = properties.get("default_generation_settings")
        return defaults.get("n_ctx") if isinstance(defaults, dict) else None

    async def _from_ollama(self, model: str) -> Any:
        loaded = await self._ask(f"{self._root}/api/ps")
        if "models" not in loaded:
            return None
        tagged = model if ":" in model else f"{model}:latest"
        if not _entry(loaded["models"], "name", tagged):
            # Ollama chooses the size when it loads a model, and a request with no prompt only loads it.
            await self._ask(f"{self._root}/api/generate", {"model": model, "stream": False})
            loaded = await self._ask(f"{self._root}/api/ps")
        return _entry(loaded.get("models"), "name", tagged).get("context_length")

    async def _ask(self, url: str, payload: Any = None) -> dict[str, Any]:
        seconds = self.loading_seconds if payload else min(_SECONDS, self.loading_seconds)
        response = await self.transport.send(url, seconds=seconds, headers=bearer(self.key), payload=payload)
        if isinstance(response, Failure) or response.status != 200:
            return {}
        body = response.json()
        return body if isinstance(body, dict) else {}


def _entry(entries: Any, field: str, name: str) -> dict[str, Any]:
    if not isinstance(entries, list):
        return {}
    for entry in entries:
        if isinstance(entry, dict) and entry.get(field) == name:
            return entry
    return {}
