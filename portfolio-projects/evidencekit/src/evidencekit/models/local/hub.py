"""Download a model's files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names."""

import hashlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import UsageError
from evidencekit.models.local.catalogue import ModelSpec
from evidencekit.net.certificates import UNTRUSTED, is_untrusted
from evidencekit.net.proxies import proxy_for, through

PUBLISHED_GRAPHS = ("onnx/model.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json", POOLING)
_CHECKPOINT = (
    "model.safetensors",
    "added_tokens.json",
    "special_tokens_map.json",
    "merges.txt",
    "vocab.json",
    "vocab.txt",
    "sentencepiece.bpe.model",
    "spm.model",
)
_SECONDS = 10
_RETRY_AFTER = 600  # seconds for which an unreachable hub is not tried again, so that offline runs start at once
_SHA256_DIGITS = 64
_WORTH_A_BAR = 1_000_000  # bytes
_LOG_SECONDS = 5  # between redrawings of a progress bar, where it is not in a terminal


class ModelError(UsageError):
    """A local model cannot be had, or cannot do its job."""


@dataclass(frozen=True)
class _Remote:
    name: str
    url: str
    size: int
    etag: str  # of a large file, its SHA-256


def wanted_files(available: list[str]) -> list[str]:
    """Return the files to fetch: the publisher's own ONNX graph if there is one, or else the checkpoint."""
    graphs = [name for name in PUBLISHED_GRAPHS if name in available]
    if graphs and "tokenizer.json" in available:
        wanted = [*_DESCRIPTION, graphs[0], f"{graphs[0]}_data"]
    elif "model.safetensors" in available:
        wanted = [*_DESCRIPTION, *_CHECKPOINT]
    else:
        raise ModelError("it has neither model.onnx nor model.safetensors")
    return [name for name in wanted if name in available]


class Hub:
    """Fetches into a folder. What a stopped download had received is kept, and the next goes on from there."""

    def __init__(self, cache: Path, notice: Callable[[str], None]) -> None:
        self._unreachable = cache / "unreachable"
        self._notice = notice
        self.endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")

    def download(self, spec: ModelSpec, target: Path) -> None:
        """Fetch what is needed to run a model."""
        remotes = self._list(spec)
        megabytes = sum(remote.size for remote in remotes) / 1e6
        self._notice(f"Downloading {spec.name} ({megabytes:.0f} MB, once)")
        for remote in remotes:
            _fetch(remote, target / remote.name)

    def try_out(self, spec: ModelSpec) -> None:
        """Ask for all that a download needs but the files themselves. Raises `ModelError` if that fails."""
        try:
            self._list(spec)
        except OSError as error:
            raise ModelError(f"{self.endpoint} lists {spec.repository}, but does not serve its files") from error

    def _list(self, spec: ModelSpec) -> list[_Remote]:
        self._refuse_if_offline()
        from huggingface_hub import HfApi
        from huggingface_hub.errors import HfHubHTTPError, HFValidationError

        from evidencekit.models.local.hub_client import use_our_network

        use_our_network()
        try:
            info = HfApi(self.endpoint).model_info(spec.repository, revision=spec.revision, timeout=_SECONDS)
        except HFValidationError:
            raise ModelError(f"{spec.repository} is neither a folder nor a model's id, such as owner/name") from None
        except HfHubHTTPError as error:
            raise ModelError(f"{self.endpoint} answered {error.response.status_code} for {spec.repository}") from error
        except Exception as error:  # a boundary: which HTTP library the hub's client uses depends on its version
            self._unreachable.write_text(self.endpoint, "utf-8")
            why = f": {UNTRUSTED}" if is_untrusted(error) else through(proxy_for(self.endpoint))
            raise ModelError(f"{self.endpoint} could not be reached{why}") from error
        names = wanted_files([file.rfilename for file in info.siblings or []])
        return [self._describe(spec.repository, info.sha, name) for name in names]

    def _describe(self, repository: str, commit: str | None, name: str) -> _Remote:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        url = hf_hub_url(repository, name, revision=commit, endpoint=self.endpoint)
        metadata = get_hf_file_metadata(url, endpoint=self.endpoint)
        return _Remote(name, url, metadata.size or 0, metadata.etag or "")

    def try_again(self) -> None:
        """Forget that the hub could not be reached."""
        self._unreachable.unlink(missing_ok=True)

    def _refuse_if_offline(self) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise ModelError("not downloaded, and HF_HUB_OFFLINE is set")
        marker = self._unreachable
        is_recent = marker.exists() and time.time() - marker.stat().st_mtime < _RETRY_AFTER
        if is_recent and marker.read_text("utf-8") == self.endpoint:
            raise ModelError(f"{self.endpoint} could not be reached")


def _fetch(remote: _Remote, path: Path) -> None:
    # `hf_hub_download` throws away a half-finished file, so this uses the function beneath it.
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    path.parent.mkdir(parents=True, exist_ok=True)
    has_digest = len(remote.etag) == _SHA256_DIGITS
    if not has_digest:  # a small file: nothing could show that an earlier half of it is still right
        path.unlink(missing_ok=True)
    with path.open("ab") as stream, _progress_bar(remote, stream.tell()) as bar:
        if not has_digest or stream.tell() < remote.size:
            http_get(
                remote.url,
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=remote.size or None,
                displayed_filename=remote.name,
                _tqdm_bar=bar,
            )
    if has_digest and _sha256(path) != remote.etag:
        path.unlink()
        raise ModelError(f"{remote.name} arrived damaged; the next try fetches it again")


def _progress_bar(remote: _Remote, received: int) -> Any:
    from tqdm import tqdm

    return tqdm(
        desc=f"  {remote.name}",
        total=remote.size,
        initial=received,
        unit="B",
        unit_scale=True,
        disable=remote.size < _WORTH_A_BAR,
        mininterval=0.1 if sys.stderr.isatty() else _LOG_SECONDS,
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
