"""Text as people really save it."""

from pathlib import Path

from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.core.text import printable

_TRIED_LAST = ("iso-8859-1", "latin1", "latin-1", "us-ascii")  # the default label of many servers: no evidence
_CONTROL_CHARACTERS = frozenset(map(chr, [*range(0x01, 0x09), *range(0x0E, 0x1A)]))
_SAMPLE = 4096  # characters that are looked at to tell text from other data
_MOST_CONTROLS = 0.02  # of the sample; real text has next to none
_ARCHAIC = ("ibm", "hp-", "mac", "cp4", "cp7", "cp85", "cp86", "cp10", "koi8-t", "kz", "ptcp")


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text, with Unix line ends and no control characters. `declared` is the server's label."""
    from bs4.dammit import UnicodeDammit

    # It tries a byte-order mark, UTF-8, the labels, and last what chardet makes of the bytes.
    read = UnicodeDammit(
        data, user_encodings=["utf-8", declared or "utf-8"], is_html=True, exclude_encodings=_TRIED_LAST
    )
    text = (read.unicode_markup or "").replace("\0", "")
    _require_text(text, read.original_encoding or "")
    for line_end in ("\r\n", "\r", "\f"):
        text = text.replace(line_end, "\n")
    return printable(text)


def _require_text(text: str, encoding: str) -> None:
    sample = text[:_SAMPLE]
    controls = sum(character in _CONTROL_CHARACTERS for character in sample)
    if controls > max(2, _MOST_CONTROLS * len(sample)):
        raise UnreadableError("binary", "it is not text")
    # Any bytes at all can be read in a DOS or mainframe code page, so that guess means a damaged file.
    if encoding.startswith(_ARCHAIC):
        raise UnreadableError("encoding", "its encoding could not be recognised; save it as UTF-8")


def read_text(path: Path, limit: int = 20 * 2**20) -> str:
    """Read a text file that the user named, or raise `UsageError`."""
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is over {limit >> 20} MB")
        return decode(path.read_bytes())
    except (OSError, UnreadableError) as error:
        raise UsageError(f"could not read {path}: {error.args[-1]}") from None
