"""Write requirements.lock: exact versions for every platform, each tagged with the groups that need it.

A version that is already in the lock is kept. To upgrade a package, delete its line first.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from coursekit.needs import LOCK, locked
from coursekit.paths import ROOT

HEADER = "# Written by `python run.py lock`. After each pin: the groups (base, or an extra) that need it.\n"
OVERRIDES = (
    "pyjwt[crypto]>=2.10.1\n"  # zhipuai caps pyjwt below what mcp needs, and works with the newer one
    # It has no wheel for Windows on Arm, and only LangGraph's vector store, which we do not use, imports it.
    "sqlite-vec; sys_platform != 'win32' or platform_machine != 'ARM64'\n"
)


def _resolve(requirements: list[str], preferred: list[str], scratch: Path) -> list[str]:
    files = {
        "in.txt": "\n".join(requirements),
        "overrides.txt": OVERRIDES,
        "out.txt": "\n".join(preferred),  # uv prefers what its output already holds
    }
    for name, text in files.items():
        (scratch / name).write_text(text, "utf-8")
    command = "pip compile in.txt -o out.txt --override overrides.txt"
    flags = "--universal --python-version 3.11 --no-header --no-annotate --quiet --native-tls"
    subprocess.check_call([sys.executable, "-m", "uv", *command.split(), *flags.split()], cwd=scratch)
    return (scratch / "out.txt").read_text("utf-8").splitlines()


def write_lock() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = {"base": project["dependencies"], **project["optional-dependencies"]}
    with tempfile.TemporaryDirectory() as scratch:
        everything = [item for group in groups.values() for item in group]
        pins = _resolve(everything, [pin for pin, _ in locked()], Path(scratch))
        members = {
            name: {pin.partition("==")[0] for pin in _resolve(group, pins, Path(scratch))}
            for name, group in groups.items()
        }
    lines = []
    for pin in pins:
        needed_by = [name for name, names in members.items() if pin.partition("==")[0] in names]
        lines.append(f"{pin}  # {' '.join(needed_by)}\n")
    LOCK.write_text(HEADER + "".join(lines), "utf-8", newline="\n")
