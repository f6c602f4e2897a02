"""Whatever its format, a report is read as blocks of text in which each link is held between two marks."""

import re
from urllib.parse import quote, unquote

OPEN, CLOSE = "\ue000", "\ue001"  # private-use characters
HELD = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


def held(target: str) -> str:
    """Write a citation so that it survives being cut into sentences: it has no space and no full stop."""
    return f"{OPEN}{quote(target, safe='', errors='replace').replace('.', '%2E')}{CLOSE}"


def targets_in(text: str) -> list[str]:
    """Return what a text cites, each once."""
    return list(dict.fromkeys(unquote(target) for target in HELD.findall(text)))


def without_marks(text: str) -> str:
    """Take the two marks out of text from outside, so that it cannot forge a citation."""
    return text.replace(OPEN, "").replace(CLOSE, "")
