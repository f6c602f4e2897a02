"""Any text file as runs of numbered lines, so that a quote can be cited by file and line."""

from pathlib import Path

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.documents.formats import MAX_TEXT_BYTES
from evidencekit.documents.limits import MAX_LINES, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.language.scripts import estimate_tokens

MAX_BYTES = 2**20  # a larger file is data, or was generated
LINES = "lines"  # how the location of such a run begins
_RUN_TOKENS = 190  # so that a run is never cut again, and its line numbers hold
_SHORTEST_RUN = 40


def read_source_code(path: Path, title: str) -> Document | Failure:
    """Read a file's lines."""
    try:
        if path.stat().st_size > MAX_BYTES:
            return Failure("too_large", f"it is over {MAX_BYTES >> 20} MB")
        return Document(path.as_uri(), title, line_runs(path.read_bytes()))
    except OSError as error:
        return Failure("unreadable", error.strerror or "")
    except UnreadableError as error:
        return error.failure


def line_runs(data: bytes) -> list[Block]:
    """Cut text into runs of lines. A run ends before an unindented line that follows a gap, as a definition does."""
    if len(data) > MAX_TEXT_BYTES:
        raise UnreadableError("too_large", f"it is over {MAX_TEXT_BYTES >> 20} MB of text")
    lines = decode(data.replace(b"\n\f", b"\n")).split("\n")  # a page break would be read as one more line
    at_most(MAX_LINES, len(lines), "lines")
    blocks = []
    start = tokens = 0
    for number, line in enumerate(lines):
        size = estimate_tokens(line)
        begins_a_definition = line[:1].strip() and not lines[number - 1].strip()
        if tokens + size > _RUN_TOKENS or (begins_a_definition and tokens >= _SHORTEST_RUN):
            blocks += _run(lines, start, number)
            start, tokens = number, 0
        tokens += size
    return blocks + _run(lines, start, len(lines))


def _run(lines: list[str], start: int, end: int) -> list[Block]:
    filled = [number for number in range(start, end) if lines[number].strip()]
    if not filled:
        return []
    first, last = filled[0] + 1, filled[-1] + 1
    text = "\n".join(lines[first - 1 : last])
    return [Block("code", text, location=f"{LINES} {first}-{last}", anchor=f"L{first}-L{last}")]
