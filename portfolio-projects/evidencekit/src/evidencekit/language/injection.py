"""Spot instructions aimed at an agent. A signal only: a paraphrase gets past it, so it is never the defence."""

import unicodedata

from evidencekit.core.text import printable, squeeze
from evidencekit.language.wordlists import pattern

_INSTRUCTION = pattern("injection.instruction")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060"))  # soft hyphen and joiners, which can split a word


def scan_injection(text: str) -> list[str]:
    """Return the phrases that look like instructions to an agent."""
    plain = printable(unicodedata.normalize("NFKC", text)).translate(_INVISIBLE)
    phrases = [match.group() for match in _INSTRUCTION.finditer(squeeze(plain))]
    return list(dict.fromkeys(phrases))
