"""Writing files so that a kill or a full disk never leaves half of one."""

import os
import re
import secrets
import shutil
from pathlib import Path


def slug(text: str, limit: int = 60) -> str:
    """Make a file name that is safe on every platform."""
    name = re.sub(r"[\W_]+", "-", text.lower())[:limit].strip("-")
    if not name:
        return "report"
    reserved_on_windows = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name)
    return f"report-{name}" if reserved_on_windows else name


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace a file's content in one step. A link stays a link, and a device or a pipe is simply written to.

    A `private` file can be read by its owner alone.
    """
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists() and not private:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
