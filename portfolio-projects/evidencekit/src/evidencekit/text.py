"""Small text helpers for Chinese and English."""

import re
from typing import Literal

Language = Literal["en", "zh"]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(r"[A-Za-z]+")
_CONTROL = re.compile(
    "\x1b\\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]"
)
_END = re.compile(r"""[。！？]+[”’」）)]*|(?<![.!?])[.!?]++["”’')*]*(?=\s+[^a-z\s])|\n\s*\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|Prof|St|No|Fig|Inc|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?<![\w.])[A-Z]|\bU\.S|^\s*\d{1,2})\.$"
)


def language_of(text: str) -> Language:
    han = len(_HAN.findall(text))
    return "zh" if han >= 2 and han * 2 >= len(_WORD.findall(text)) else "en"


def squeeze(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """Drop what a terminal would obey or a reader could not see: escapes, bidi overrides, lone surrogates."""
    return text if text.replace("\n", "").isprintable() else _CONTROL.sub("", text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Offsets of each sentence, without the white space around it."""
    cuts = [0]
    for match in _END.finditer(text):
        if not _ABBREVIATION.search(text[max(cuts[-1], match.end() - 12) : match.end()]):
            cuts.append(match.end())
    spans = []
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def estimate_tokens(text: str) -> int:
    """About one token for a Chinese character and for every 3.5 other characters."""
    han = len(_HAN.findall(text))
    return han + int((len(text) - han) / 3.5) + 1
