"""The whole lock, resolved to wheels for each platform and Python. It asks the package index, and runs nothing."""

import subprocess
import sys
from pathlib import Path

from coursekit.bench import Figure
from coursekit.needs import LOCK

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
PLATFORMS = {
    "x86_64-pc-windows-msvc": "Windows, x64",
    "aarch64-pc-windows-msvc": "Windows, Arm",
    "x86_64-apple-darwin": "macOS 13, Intel",
    "aarch64-apple-darwin": "macOS 13, Apple silicon",
    "x86_64-manylinux_2_28": "Linux, x64",
    "aarch64-manylinux_2_28": "Linux, Arm",
}
_NEED_NO_COMPILER = ("jieba", "pyyaml")  # so they may come as source


def _resolves(platform: str, python: str) -> bool:
    command = [sys.executable, "-m", "uv", "pip", "compile", str(LOCK), "--no-deps", "--quiet", "--native-tls"]
    command += ["--python-platform", platform, "--python-version", python, "--only-binary", ":all:"]
    for package in _NEED_NO_COMPILER:
        command += ["--no-binary", package]
    return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0


def measure(data: Path | None) -> list[Figure]:
    figures = []
    for platform, label in PLATFORMS.items():
        resolved = [python for python in PYTHONS if _resolves(platform, python)]
        target = f"{PYTHONS[0]} to {PYTHONS[-1]}"
        figures.append(Figure(platform, label, ", ".join(resolved) or "none", target, len(resolved) == len(PYTHONS)))
    return figures
