"""The folder in which converted models are kept."""

import importlib.util
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from filelock import FileLock

from evidencekit.core.evidence import digest
from evidencekit.core.files import slug
from evidencekit.core.outcomes import no_wheel
from evidencekit.models.local.catalogue import ModelSpec
from evidencekit.models.local.converter import Converter
from evidencekit.models.local.hub import Hub, ModelError

State = Literal["ready", "absent", "damaged"]

_FORMAT = 2  # of a converted model; release 1.0.0 wrote the first
_SIZES = "sizes.json"


class ModelCache:
    """Keeps models. One appears whole or not at all, and processes take turns to fetch."""

    def __init__(self, folder: Path, notice: Callable[[str], None]) -> None:
        self._folder = folder
        self._notice = notice
        self.hub = Hub(folder, notice)
        self._converter = Converter(folder / "converter", notice)

    def path(self, spec: ModelSpec) -> Path:
        """Return where a model is kept once it is converted."""
        return self._folder / f"{slug(spec.name)}-{digest(_identity(spec))[:8]}"

    def state(self, spec: ModelSpec) -> State:
        """Say whether a model is here, with every file at the size that it was written at."""
        path = self.path(spec)
        if not path.is_dir():
            return "absent"
        try:
            sizes = json.loads((path / _SIZES).read_text("utf-8"))
            is_whole = all((path / name).stat().st_size == size for name, size in sizes.items())
        except (OSError, ValueError):
            is_whole = False
        return "ready" if is_whole else "damaged"

    def fetch(self, spec: ModelSpec) -> None:
        """Download and convert a model, unless it is ready."""
        if importlib.util.find_spec("onnxruntime") is None:
            raise ModelError(no_wheel("onnxruntime"))
        if self.state(spec) == "ready":
            return
        with self._turn():
            if self.state(spec) != "ready":  # another process may have been first
                self._install(spec)

    def tidy(self) -> None:
        """Delete what only conversion needs."""
        with self._turn():
            self._converter.tidy()

    def _turn(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / "download.lock")

    def _install(self, spec: ModelSpec) -> None:
        path = self.path(spec)
        downloaded, staged = path.with_suffix(".download"), path.with_suffix(".staged")
        if spec.folder is None:
            self.hub.download(spec, downloaded)
        self._notice(f"Converting {spec.name} (once)")
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        self._converter.convert(spec.folder or downloaded, staged, coarse=spec.coarse)
        sizes = {file.name: file.stat().st_size for file in staged.iterdir()}
        (staged / _SIZES).write_text(json.dumps(sizes), "utf-8")
        shutil.rmtree(path, ignore_errors=True)
        staged.rename(path)
        shutil.rmtree(downloaded, ignore_errors=True)


def _identity(spec: ModelSpec) -> str:
    """A model in a folder is another model once its files have changed."""
    if spec.folder is None:
        return repr([_FORMAT, spec.repository, spec.revision, spec.coarse])
    files = [path for pattern in ("*.onnx", "*.safetensors") for path in sorted(spec.folder.rglob(pattern))]
    return repr([_FORMAT, *((str(path), path.stat().st_mtime_ns) for path in files)])
