"""The local models: downloaded once from Hugging Face, converted, and loaded when first needed."""

import copy
import os
import shutil
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evidencekit.settings import SharedSettings
from evidencekit.text import clip

if TYPE_CHECKING:
    from evidencekit.retrieval.encoder import Encoder


@dataclass(frozen=True)
class ModelSpec:
    repository: str
    revision: str
    megabytes: int

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


EMBEDDER = ModelSpec("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91)
JUDGE = ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 91)
MULTILINGUAL = ModelSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480
)
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_RETRY_AFTER = 600  # seconds for which a failed download is not tried again, so that offline runs start at once


class LocalModels:
    """`get` gives None, with a notice, where a model cannot be had; ranking then stays lexical."""

    def __init__(
        self,
        folder: Path,
        *,
        multilingual: bool = False,
        on_demand: bool = False,
        notice: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.folder = folder
        self.multilingual = multilingual
        self.on_demand = on_demand  # the multilingual model may be fetched for a search that it would improve
        self.thorough = True
        self.problems: list[str] = []
        self._notice = notice
        self._loaded: dict[ModelSpec, Encoder | None] = {}
        self._lock = threading.Lock()

    def light(self) -> "LocalModels":
        """The same models, used sparingly: for when a language model will do the choosing anyway."""
        view = copy.copy(self)
        view.thorough = False
        return view

    def path(self, spec: ModelSpec) -> Path:
        return self.folder / f"{spec.name}-{spec.revision[:8]}"

    def get(self, spec: ModelSpec) -> "Encoder | None":
        with self._lock:
            if spec not in self._loaded:
                try:
                    self.fetch(spec)
                    from evidencekit.retrieval.encoder import Encoder

                    self._loaded[spec] = Encoder(self.path(spec))
                except Exception as error:  # a boundary: the hub's client and ONNX Runtime raise many kinds
                    self._loaded[spec] = None
                    self.problems.append(f"{spec.name}: {clip(str(error), 120)}")
            return self._loaded[spec]

    def fetch(self, spec: ModelSpec) -> None:
        target = self.path(spec)
        if target.is_dir():
            return
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"):
            if target.is_dir():
                return
            self._require_hub(spec)
            self._notice(f"Downloading {spec.name} ({spec.megabytes} MB, once)")
            from huggingface_hub import hf_hub_download

            from evidencekit.retrieval.bert_graph import convert

            paths = [Path(hf_hub_download(spec.repository, name, revision=spec.revision)) for name in _FILES]
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                staged = Path(scratch, "model")
                staged.mkdir()
                convert(paths[0].parent, staged)
                shutil.copyfile(paths[1], staged / "tokenizer.json")
                staged.rename(target)

    def _require_hub(self, spec: ModelSpec) -> None:
        """The hub's own client retries for a long time when there is no network."""
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise OSError("not downloaded, and HF_HUB_OFFLINE is set")
        endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        marker = self.folder / "unreachable"
        recent = marker.exists() and time.time() - marker.stat().st_mtime < _RETRY_AFTER
        if recent and marker.read_text("utf-8") == endpoint:
            raise OSError(f"{endpoint} could not be reached")
        try:
            urllib.request.urlopen(
                f"{endpoint}/{spec.repository}/resolve/{spec.revision}/config.json", timeout=5
            ).close()
        except OSError as error:
            marker.write_text(endpoint, "utf-8")
            raise OSError(f"{endpoint} could not be reached") from error


def local_models(settings: SharedSettings, notice: Callable[[str], None]) -> LocalModels | None:
    if settings.local_models == "off":
        return None
    mode = settings.local_models
    return LocalModels(
        settings.model_cache, multilingual=mode == "multilingual", on_demand=mode == "auto", notice=notice
    )
