"""Settings in, adapters out. Nothing else chooses or builds one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from evidencekit.core.outcomes import UsageError
from evidencekit.core.resilience import Guard
from evidencekit.core.settings import ZHIPU_URL, revealed
from evidencekit.core.sqlite import SqliteDatabase
from evidencekit.hosting.terminal import err
from evidencekit.models.client import ModelClient, Usage
from evidencekit.models.local.models import LocalModels, local_models
from evidencekit.models.providers import model_client
from evidencekit.retrieval.dense import DenseIndex, Embedder
from evidencekit.retrieval.index import PassageIndex
from kb_qa.config import Settings
from kb_qa.embedders import Endpoint, Local
from kb_qa.store import Repository

_OPENAI_URL = "https://api.openai.com/v1"


def open_repository(home: Path) -> Repository:
    """Open the records of the knowledge base in `home`, creating or migrating them as needed."""
    return Repository(SqliteDatabase(home / "kb.sqlite", Path(__file__).parent / "versions"))


def open_passages(home: Path) -> PassageIndex:
    """Open its index."""
    return PassageIndex(home / "index")


def open_local_models(settings: Settings) -> LocalModels | None:
    """Return the local ranking models, which announce a download on standard error."""
    return local_models(settings, err)


def open_vectors(settings: Settings, index: PassageIndex, models: LocalModels | None) -> DenseIndex | None:
    """Return the index's vectors; None if search is to be lexical."""
    embedder = embedder_for(settings, models)
    return DenseIndex(index, embedder) if embedder else None


def uploads_folder(home: Path) -> Path:
    """Return where its uploaded files are kept."""
    return home.resolve() / "uploads"


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[ModelClient | None]:
    """Open the configured model, if there is one, for one piece of work."""
    client = model_client(settings, Guard(settings.max_retries, settings.retry_backoff), Usage())
    try:
        yield client
    finally:
        if client:
            await client.close()


def embedder_for(settings: Settings, models: LocalModels | None) -> Embedder | None:
    """Return what makes vectors; None if search is to be lexical."""
    if settings.kb_embeddings == "zhipu":
        return _zhipu_embedder(settings)
    if settings.kb_embeddings == "openai":
        return _openai_embedder(settings)
    spec = models.spec_for("embedding", english=True) if models else None
    return Local(models, spec) if models and spec else None


def _zhipu_embedder(settings: Settings) -> Endpoint:
    key = revealed(settings.zhipuai_api_key)
    if not key:
        raise UsageError("KB_EMBEDDINGS=zhipu needs ZHIPUAI_API_KEY")
    model = settings.kb_embedding_model or "embedding-3"
    return Endpoint(model, settings.zhipuai_base_url or ZHIPU_URL, key, settings)


def _openai_embedder(settings: Settings) -> Endpoint:
    key = revealed(settings.openai_api_key)
    url = settings.kb_embedding_url or settings.openai_base_url
    if key and not url:
        url = _OPENAI_URL
    if not url or not settings.kb_embedding_model:
        raise UsageError("KB_EMBEDDINGS=openai needs KB_EMBEDDING_MODEL, and KB_EMBEDDING_URL or OPENAI_BASE_URL")
    return Endpoint(settings.kb_embedding_model, url, key, settings)
