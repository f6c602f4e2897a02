"""Where vectors come from. Each is called in a worker thread."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.language.scripts import language_of
from evidencekit.models.local.catalogue import EMBEDDER, ModelSpec
from evidencekit.models.local.encoder import Vectors
from evidencekit.models.local.models import LocalModels
from evidencekit.models.refusals import read_error
from evidencekit.net.transport import Transport, bearer
from kb_qa.config import Settings

_MOST_TEXTS = 10  # in one request: DashScope takes no more


class EmbeddingError(Exception):
    """Vectors cannot be had just now. Search goes on without them."""


@dataclass
class Local:
    """A model on this machine."""

    models: LocalModels
    spec: ModelSpec

    @property
    def name(self) -> str:
        """The model's name."""
        return self.spec.name

    def speaks(self, text: str) -> bool:
        """Say whether the model knows this text's language."""
        return self.spec != EMBEDDER or language_of(text) == "en"

    def embed(self, texts: list[str]) -> Vectors:
        """Return one row for each text."""
        encoder = self.models.get(self.spec)
        if encoder is None:
            raise EmbeddingError(self.models.problems[0])
        return encoder.embed(texts)


@dataclass
class Endpoint:
    """OpenAI's /embeddings, which Zhipu also speaks."""

    name: str
    base_url: str
    key: str = field(repr=False)
    settings: Settings

    def speaks(self, text: str) -> bool:
        """A hosted model is taken to know every language."""
        return True

    def embed(self, texts: list[str]) -> Vectors:
        """Return one row for each text."""
        vectors = asyncio.run(self._embed(texts))
        if isinstance(vectors, Failure):
            raise EmbeddingError(f"{self.name}: {vectors}")
        return vectors

    async def _embed(self, texts: list[str]) -> Vectors | Failure:
        transport = Transport()
        guard = Guard(self.settings.max_retries, self.settings.retry_backoff)
        batches = []
        try:
            for start in range(0, len(texts), _MOST_TEXTS):
                ask = partial(self._ask, transport, texts[start : start + _MOST_TEXTS])
                vectors = await guard.call("the embedding server", ask)
                if isinstance(vectors, Failure):
                    return vectors
                batches.append(vectors)
        finally:
            await transport.close()
        if len({batch.shape[1] for batch in batches}) != 1:
            return Failure("bad_reply", "its vectors were not all of one length")
        return np.concatenate(batches)

    async def _ask(self, transport: Transport, texts: list[str]) -> Vectors | Failure:
        reply = await transport.send(
            f"{self.base_url}/embeddings",
            seconds=self.settings.llm_timeout,
            headers=bearer(self.key),
            payload={"model": self.name, "input": texts},
        )
        if isinstance(reply, Failure):
            return reply
        if reply.status >= 300:
            return read_error(reply.status, reply.json(), reply.failure().retry_after, self.key)
        try:
            return _vectors_in(reply.json(), len(texts))
        except (LookupError, TypeError, ValueError, AttributeError):
            return Failure("bad_reply", "its answer was not one vector for each text")


def _vectors_in(body: Any, count: int) -> Vectors:
    rows = sorted(body["data"], key=lambda row: row.get("index", 0))
    width = len(rows[0]["embedding"])
    numbers = np.array([row["embedding"] for row in rows], np.float32)
    return np.nan_to_num(numbers.reshape(count, width))
