"""From a fresh clone to the first lesson's output, beside release 1.0.0. It installs from the package index."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from coursekit.bench import Figure
from coursekit.paths import ROOT
from evidencekit.core.outcomes import UsageError

RELEASE = "dbbd52f"
TARGET = 0.2
_DOWNLOAD = re.compile(r"Downloading \S+ \(([\d.]+) (bytes|kB|MB)\)")  # in pip's log
_MEGABYTES = {"bytes": 1e-6, "kB": 1e-3, "MB": 1.0}


def _first_lesson(commit: str, folder: Path) -> tuple[float, float]:
    """The seconds until the lesson has run, and the megabytes that pip fetched."""
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    log = folder / "pip.log"
    environment = {**os.environ, "PIP_NO_CACHE_DIR": "1", "PIP_LOG": str(log), "PIP_FIND_LINKS": ""}
    command = [sys.executable, "run.py", "lesson", "scratch/01"]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - started
    if "[observed]" not in done.stdout:
        raise UsageError(f"the first lesson failed at {commit}:\n{done.stderr[-2000:]}")
    sizes = _DOWNLOAD.findall(log.read_text("utf-8"))
    return seconds, sum(float(number) * _MEGABYTES[unit] for number, unit in sizes)


def _ratio(key: str, label: str, now: float, then: float, unit: str) -> Figure:
    value = f"{now / then:.2f}× ({now:.1f} {unit} against {then:.1f} {unit})"
    return Figure(key, label, value, f"{TARGET}×", now <= TARGET * then)


def measure(data: Path | None) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        seconds_then, megabytes_then = _first_lesson(RELEASE, Path(scratch, "then"))
        seconds_now, megabytes_now = _first_lesson("HEAD", Path(scratch, "now"))
    return [
        _ratio("time", "Time to the first lesson's output", seconds_now, seconds_then, "s"),
        _ratio("download", "Packages downloaded", megabytes_now, megabytes_then, "MB"),
    ]
