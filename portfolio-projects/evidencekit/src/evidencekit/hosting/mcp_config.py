"""`mcp --print-config`. A host starts a server with its own PATH and working folder, and none of your variables."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import SecretStr

from evidencekit.core.outcomes import UsageError
from evidencekit.core.settings import SharedSettings
from evidencekit.hosting.terminal import err, out_json

_NOT_SETTINGS = (
    "requests_ca_bundle",
    "curl_ca_bundle",
    "hf_hub_offline",
    "playwright_browsers_path",
)  # but they matter


def enter(directory: str | None) -> None:
    """Work in the folder that holds `.env`, and have a PATH: a browser's start-up script needs one."""
    os.environ["PATH"] = os.environ.get("PATH") or os.defpath
    try:
        os.chdir(Path(directory or ".").expanduser())
    except OSError as error:
        raise UsageError(f"--directory {directory}: {error.strerror}") from None


def print_config(name: str, module: str, kind: type[SharedSettings], arguments: Sequence[str] = ()) -> None:
    """Print a host's `mcpServers` entry. It carries the settings that only this shell has."""
    in_shell = {key.lower(): value for key, value in os.environ.items() if value}
    settings = kind.load()
    given = [key for key in (*kind.model_fields, *_NOT_SETTINGS) if key in in_shell]
    secret = [key for key in given if _may_be_secret(settings, key)]
    variables = {key.upper(): in_shell[key] for key in given if key not in secret}
    if secret:
        names = ", ".join(key.upper() for key in secret)
        err(f"! Left out, as they may hold secrets: {names}. Put them in {Path('.env').absolute()}.")
    entry = {
        "command": sys.executable,
        "args": ["-P", "-m", module, "mcp", "--directory", str(Path.cwd()), *arguments],
        "env": {"PYTHONUTF8": "1", **variables},
    }
    out_json({"mcpServers": {name: entry}})


def _may_be_secret(settings: SharedSettings, key: str) -> bool:
    value = getattr(settings, key, "")
    has_password = "://" in str(value) and "@" in str(value)
    return isinstance(value, SecretStr) or has_password or key == "notify_urls"
