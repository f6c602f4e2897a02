"""Turn a downloaded model into the form that is run. Each step is a process of its own, and frees its memory."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from evidencekit.core.text import clip, one_line
from evidencekit.models.local.hub import POOLING, PUBLISHED_GRAPHS, ModelError, wanted_files
from evidencekit.net.certificates import bundle_path

_EXPORTER = ("torch==2.13.0", "transformers==5.27.1", "onnx==1.24.0", "sentencepiece", "protobuf")
_HERE = Path(__file__).parent
_HEADS = ("ForSequenceClassification", "ForQuestionAnswering")


class Converter:
    """Converts models. PyTorch, if it is needed, lives in a throwaway environment in `workshop`."""

    def __init__(self, workshop: Path, notice: Callable[[str], None]) -> None:
        self._workshop = workshop
        self._notice = notice

    def convert(self, source: Path, target: Path, *, coarse: bool) -> None:
        """Write a quantised graph, its tokenizer and its configuration into `target`."""
        files = wanted_files([path.relative_to(source).as_posix() for path in source.rglob("*")])
        if "config.json" not in files:
            raise ModelError("it has no config.json")
        config = json.loads((source / "config.json").read_text("utf-8"))
        if POOLING in files:
            config |= json.loads((source / POOLING).read_text("utf-8"))
        (target / "config.json").write_text(json.dumps(config), "utf-8")

        exported = target / "exported"
        graph = next((source / name for name in files if name in PUBLISHED_GRAPHS), None)
        if graph is None:
            exported.mkdir()
            script = _HERE / "export_script.py"
            _run("export it", self._exporter(), "-I", script, _auto_class(config), source, exported)
            source, graph = exported, exported / "model.onnx"
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
        kind = "coarse" if coarse else "fine"
        _run("quantise it", sys.executable, "-P", _HERE / "quantise_script.py", kind, graph, target)
        shutil.rmtree(exported, ignore_errors=True)

    def _exporter(self) -> Path:
        """Return an interpreter that has PyTorch."""
        python = self._workshop / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        finished = self._workshop / "finished"
        if not finished.exists():
            self._notice(
                "It is not published as ONNX. Installing PyTorch into a throwaway environment to export it "
                "(about 200 MB; 3 GB on Linux, unless pip is set to find CPU builds)"
            )
            _run("create an environment", sys.executable, "-m", "venv", "--clear", self._workshop)
            pip = [str(python), "-m", "pip", "install", "--disable-pip-version-check"]
            _run("install PyTorch", *pip, *_EXPORTER, **self._network_for_pip())
            finished.touch()
        return python

    def _network_for_pip(self) -> dict[str, str]:
        """pip speaks SOCKS only if it can import PySocks, so it is lent ours."""
        import socks

        lent = self._workshop / "lent"
        lent.mkdir()
        shutil.copy(socks.__file__, lent)
        return {"PYTHONPATH": str(lent), "PIP_CERT": os.environ.get("PIP_CERT") or bundle_path()}

    def tidy(self) -> None:
        """Delete the throwaway environment."""
        shutil.rmtree(self._workshop, ignore_errors=True)


def _auto_class(config: dict[str, list[str]]) -> str:
    for architecture in config.get("architectures", []):
        for head in _HEADS:
            if architecture.endswith(head):
                return f"AutoModel{head}"
    return "AutoModel"


def _run(what: str, *command: str | Path, **variables: str) -> None:
    environment = {**os.environ, **variables}
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise ModelError(f"could not {what} ({clip(one_line(last_line), 200)})")
