"""Settings, from the environment or `.env`. The model's are shared with research-assistant."""

from typing import Literal

from platformdirs import user_data_path
from pydantic import Field

from evidencekit.core.settings import Folder, Key, ProductSettings, Url


class Settings(ProductSettings):
    """All that kb-qa can be told. `Settings.load()` reads the environment and `.env`."""

    kb_home: Folder = Field(
        default_factory=lambda: user_data_path("kb-qa", appauthor=False),
        description="Where the knowledge base's index, uploads, keys and feedback are kept.",
    )
    kb_embeddings: Literal["local", "openai", "zhipu"] = Field(
        "local", description="Where vectors come from: `local` (as `LOCAL_MODELS` says), `openai` or `zhipu`."
    )
    kb_embedding_model: str | None = Field(
        None, description="The endpoint's embedding model. For Zhipu, `embedding-3` if unset."
    )
    kb_embedding_url: Url | None = Field(None, description="The embedding server, if it is not `OPENAI_BASE_URL`.")
    kb_sync_seconds: float = Field(
        5, ge=0, description="How often `kb-qa serve` looks for changes in the ingested folders; 0 is never."
    )
    kb_requests_per_minute: int = Field(
        120, ge=1, description="The rate limit of an account, or of a key with none of its own."
    )
    kb_api_token: Key | None = Field(None, description="`mcp` acts for this token's user, and not for the operator.")
    kb_as_guest: bool = Field(False, description="`mcp` shows only what is shared with everyone.")
