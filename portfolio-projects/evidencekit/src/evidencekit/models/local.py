"""The local models: downloaded once from Hugging Face, converted, and loaded when first needed."""

import copy
import logging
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

from evidencekit.core.settings import SharedSettings
from evidencekit.core.text import clip

if TYPE_CHECKING:
    from evidencekit.models.encoder import Encoder


log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelSpec:
    """One revision of a model on the hub."""

    repository: str
    revision: str
    megabytes: int

    @property
    def name(self) -> str:
        """The repository's name without its owner."""
        return self.repository.partition("/")[2]


EMBEDDER = ModelSpec("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91)
JUDGE = ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 91)
MULTILINGUAL = ModelSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480
)
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_RETRY_AFTER = 600  # seconds for which a failed download is not tried again, so that offline runs start at once


class LocalModels:
    """Downloads, converts and loads the small ranking models. Without one, ranking stays lexical."""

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
        self._loaded: dict[ModelSpec, Encoder | str] = {}  # a model, or why there is none
        self._lock = threading.Lock()

    def for_one_run(self) -> "LocalModels":
        """Return the same models, with `problems` that tell only of those which this run asks for."""
        view = copy.copy(self)
        view.problems = []
        return view

    def light(self) -> "LocalModels":
        """Return the same models, used sparingly: for when a language model will do the choosing anyway."""
        view = copy.copy(self)
        view.thorough = False
        return view

    def path(self, spec: ModelSpec) -> Path:
        """Return where a model is kept once it is converted."""
        return self.folder / f"{spec.name}-{spec.revision[:8]}"

    def get(self, spec: ModelSpec) -> "Encoder | None":
        """Return a model, fetching it if need be. Where that fails, `problems` says why."""
        with self._lock:
            if spec not in self._loaded:
                self._loaded[spec] = self._load(spec)
            loaded = self._loaded[spec]
            if not isinstance(loaded, str):
                return loaded
            if loaded not in self.problems:
                self.problems.append(loaded)
            return None

    def _load(self, spec: ModelSpec) -> "Encoder | str":
        try:
            self.fetch(spec)
            from evidencekit.models.encoder import Encoder

            return Encoder(self.path(spec))
        except Exception as error:  # a boundary: the hub's client and ONNX Runtime raise many kinds
            log.info("loading %s failed", spec.name, exc_info=True)
            return f"{spec.name}: {clip(str(error), 120)}"

    def fetch(self, spec: ModelSpec) -> None:
        """Download and convert a model, unless that has been done."""
        if self.path(spec).is_dir():
            return
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"):
            if not self.path(spec).is_dir():  # another process may have been first
                self._require_hub(spec)
                self._download(spec)

    def _download(self, spec: ModelSpec) -> None:
        from huggingface_hub import hf_hub_download

        from evidencekit.models.bert_graph import convert

        self._notice(f"Downloading {spec.name} ({spec.megabytes} MB, once)")
        paths = [hf_hub_download(spec.repository, name, revision=spec.revision) for name in _FILES]
        checkpoint = Path(paths[0]).parent
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            staged = Path(scratch, "model")
            staged.mkdir()
            convert(checkpoint, staged)
            shutil.copyfile(checkpoint / "tokenizer.json", staged / "tokenizer.json")
            staged.rename(self.path(spec))

    def _require_hub(self, spec: ModelSpec) -> None:
        """The hub's own client retries for a long time when there is no network."""
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise OSError("not downloaded, and HF_HUB_OFFLINE is set")
        endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        marker = self.folder / "unreachable"
        recent = marker.exists() and time.time() - marker.stat().st_mtime < _RETRY_AFTER
        if recent and marker.read_text("utf-8") == endpoint:
            raise OSError(f"{endpoint} could not be reached")
        smallest_file = f"{endpoint}/{spec.repository}/resolve/{spec.revision}/config.json"
        try:
            urllib.request.urlopen(smallest_file, timeout=5).close()
        except OSError as error:
            marker.write_text(endpoint, "utf-8")
            raise OSError(f"{endpoint} could not be reached") from error


def local_models(settings: SharedSettings, notice: Callable[[str], None]) -> LocalModels | None:
    """Return the local models as LOCAL_MODELS asks for them, or None if they are off."""
    if settings.local_models == "off":
        return None
    mode = settings.local_models
    return LocalModels(
        settings.model_cache, multilingual=mode == "multilingual", on_demand=mode == "auto", notice=notice
    )
