"""Change some settings in a `.env`, and leave every other line as it is."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from evidencekit.core.decoding import read_text
from evidencekit.core.files import write_atomically


def update_env_file(path: Path, values: Mapping[str, str | None]) -> None:
    """Set each value. A line that is replaced, or whose value is None, becomes a comment, so that nothing is lost."""
    text = read_text(path) if path.exists() else ""
    pending = {name: value for name, value in values.items() if value}
    kept = []
    for entry in parse_stream(io.StringIO(text)):
        name = (entry.key or "").upper()
        if name not in values:
            kept.append(entry.original.string)
        elif entry.value == pending.get(name):
            kept.append(entry.original.string)
            pending.pop(name, None)
        else:
            kept.append(re.sub(r"^(?=[^\n]*\S)", "# ", entry.original.string, flags=re.M))
    lines = ["".join(kept).rstrip(), *(f"{name}={_quoted(value)}" for name, value in pending.items())]
    write_atomically(path, ("\n".join(lines).lstrip() + "\n").encode(), private=True)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]+", value):
        return value
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"
