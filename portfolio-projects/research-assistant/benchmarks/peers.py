"""Install a peer into a throwaway environment, and time whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.outcomes import UsageError


def environment(folder: Path, *requirements: str, python: str = sys.executable) -> Path:
    """Its interpreter."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--native-tls"]
    try:
        subprocess.run([*uv, "venv", folder, "--python", python], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", folder, *requirements], check=True)
    except subprocess.CalledProcessError:
        raise UsageError(f"could not install {requirements[-1]}; the reason is above") from None
    return folder / "bin" / "python"


def megabytes(folder: Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink() and path.suffix != ".pyc")
    return sum(path.stat().st_size for path in files) / 2**20


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    output: str


def cost_of(command: Sequence[object], folder: Path, settings: Mapping[str, str] | None = None) -> Cost:
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env={**os.environ, **(settings or {})}, capture_output=True, text=True
    )
    wall, after = time.perf_counter() - started, os.times()
    if done.returncode not in (0, 3):
        raise RuntimeError(f"exit {done.returncode}: {done.stderr[-3000:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(cpu, wall, done.stdout)
