"""Which local model does which job. docs/models.md gives the measurements behind each choice."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Job = Literal["embedding", "reranking", "reading", "classifying", "entailment"]


@dataclass(frozen=True)
class ModelSpec:
    """One revision of a model on the hub, or a folder that holds one."""

    repository: str
    revision: str = "main"
    megabytes: int = 0  # to download, where that is known
    coarse: bool = False  # it was measured to bear the faster, rougher kind of quantisation

    @property
    def name(self) -> str:
        """The repository's name without its owner."""
        return Path(self.repository).name

    @property
    def folder(self) -> Path | None:
        """Where it is, if it is on this machine."""
        path = Path(self.repository).expanduser()
        return path.resolve() if path.is_dir() else None


EMBEDDER = ModelSpec(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91, coarse=True
)
JUDGE = ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 91, coarse=True)
READER = ModelSpec("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4", 498)
MULTILINGUAL = ModelSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    485,
    coarse=True,
)
MULTILINGUAL_JUDGE = ModelSpec(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", 493
)
ENTAILER = ModelSpec("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c", 574)
CLASSIFIER = ModelSpec("MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", 378)


@dataclass(frozen=True)
class Choice:
    """The models for one job. English has its own where that is several times as fast, or the only one there is."""

    english: ModelSpec
    multilingual: ModelSpec | None


DEFAULTS: dict[Job, Choice] = {
    "embedding": Choice(EMBEDDER, MULTILINGUAL),
    "reranking": Choice(JUDGE, MULTILINGUAL_JUDGE),
    "reading": Choice(READER, None),
    "classifying": Choice(CLASSIFIER, ENTAILER),
    "entailment": Choice(ENTAILER, ENTAILER),
}


def named(setting: str) -> Choice:
    """Read a user's choice: a folder, `owner/name` or `owner/name@revision`. It then serves every language."""
    repository, _, revision = setting.partition("@")
    spec = ModelSpec(setting) if ModelSpec(setting).folder else ModelSpec(repository, revision or "main")
    return Choice(spec, spec)
