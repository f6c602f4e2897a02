"""Where vectors come from. Each is called in a worker thread."""

import asyncio
from dataclasses import dataclass, field

import numpy as np

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.resilience import Guard
from evidencekit.language.scripts import language_of
from evidencekit.models.completions import read_error
from evidencekit.models.encoder import Vectors
from evidencekit.models.local import EMBEDDER, MULTILINGUAL, LocalModels, ModelSpec
from evidencekit.net.transport import Transport
from evidencekit.retrieval.dense import Embedder
from kb_qa.config import Settings


class EmbeddingError(Exception):
    """Vectors cannot be had just now. Search goes on without them."""


@dataclass
class Local:
    models: LocalModels
    spec: ModelSpec

    @property
    def name(self) -> str:
        return self.spec.name

    def speaks(self, text: str) -> bool:
        return self.spec is MULTILINGUAL or language_of(text) == "en"

    def embed(self, texts: list[str]) -> Vectors:
        if (encoder := self.models.get(self.spec)) is None:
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
        return True

    def embed(self, texts: list[str]) -> Vectors:
        vectors = asyncio.run(self._embed(texts))
        if isinstance(vectors, Failure):
            raise EmbeddingError(f"{self.name}: {vectors}")
        return vectors

    async def _embed(self, texts: list[str]) -> Vectors | Failure:
        transport, settings = Transport(), self.settings

        async def attempt() -> Vectors | Failure:
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else None
            reply = await transport.send(
                f"{self.base_url}/embeddings",
                seconds=settings.llm_timeout,
                headers=headers,
                payload={"model": self.name, "input": texts},
            )
            if isinstance(reply, Failure) or reply.status >= 300:
                return (
                    reply
                    if isinstance(reply, Failure)
                    else read_error(reply.status, reply.json(), reply.failure().retry_after, self.key)
                )
            try:
                rows = sorted(reply.json()["data"], key=lambda row: row.get("index", 0))
                return np.nan_to_num(
                    np.array([row["embedding"] for row in rows], np.float32).reshape(
                        len(texts), len(rows[0]["embedding"])
                    )
                )
            except (LookupError, TypeError, ValueError, AttributeError):
                return Failure("bad_reply", "its answer was not one vector for each text")

        try:
            return await Guard(settings.max_retries, settings.retry_backoff).call("the embedding server", attempt)
        finally:
            await transport.close()


def embedder_for(settings: Settings, models: LocalModels | None) -> Embedder | None:
    if settings.kb_embeddings == "local":
        return Local(models, MULTILINGUAL if models.multilingual else EMBEDDER) if models else None
    if settings.kb_embeddings == "zhipu":
        if not settings.zhipuai_api_key:
            raise UsageError("KB_EMBEDDINGS=zhipu needs ZHIPUAI_API_KEY")
        url = settings.zhipuai_base_url or "https://open.bigmodel.cn/api/paas/v4"
        return Endpoint(
            settings.kb_embedding_model or "embedding-3", url, settings.zhipuai_api_key.get_secret_value(), settings
        )
    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else ""
    url = settings.kb_embedding_url or settings.openai_base_url or (key and "https://api.openai.com/v1")
    if not url or not settings.kb_embedding_model:
        raise UsageError("KB_EMBEDDINGS=openai needs KB_EMBEDDING_MODEL, and KB_EMBEDDING_URL or OPENAI_BASE_URL")
    return Endpoint(settings.kb_embedding_model, url, key, settings)
