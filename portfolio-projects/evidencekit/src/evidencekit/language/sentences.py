"""Cutting Chinese and English text into sentences."""

import re
from itertools import pairwise

from evidencekit.language.wordlists import pattern

_END = re.compile(
    r"[。！？]+[”’」）)]*"
    r"""|(?<![.!?])[.!?]++["”’')*]*(?=\s+[^a-z\s])"""  # not before a lower-case word
    r"|\n\s*\n"
)
_ABBREVIATION = pattern("terms.abbreviation")
_LONGEST_ABBREVIATION = 12


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each sentence, without the white space around it."""
    cuts = [0]
    for stop in _END.finditer(text):
        last_word = text[max(cuts[-1], stop.end() - _LONGEST_ABBREVIATION) : stop.end()]
        if not _ABBREVIATION.search(last_word):
            cuts.append(stop.end())
    spans = []
    for start, end in pairwise([*cuts, len(text)]):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    """Return a text's sentences, each exactly as it is written there."""
    return [text[start:end] for start, end in sentence_spans(text)]
