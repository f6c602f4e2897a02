"""Small things about text that no lesson teaches."""

from functools import cache

from evidencekit.language.scripts import estimate_tokens, has_han
from evidencekit.language.sentences import sentences as sentences_of_a_line


@cache
def tokens(text: str) -> int:
    """An estimate: one for a Chinese character, and one for 3.5 of any other."""
    return estimate_tokens(text)


@cache
def squeezed(text: str) -> str:
    """The text without its spaces and line breaks, which a PDF does not keep."""
    return "".join(text.split())


@cache
def sentences(text: str) -> tuple[str, ...]:
    """A table's row or a list's item counts as a sentence."""
    return tuple(sentence for line in text.split("\n") for sentence in sentences_of_a_line(line))


def unfenced(reply: str) -> str:
    """A model's JSON, without the code fence that it often comes in."""
    return reply.strip().removeprefix("```json").strip("`")


def opening(text: str, columns: int = 80) -> str:
    """As much of a text as fits on one line of a terminal."""
    line = " ".join(text.split())
    for at, character in enumerate(line):
        columns -= 2 if has_han(character) else 1
        if columns < 0:
            return line[:at] + "..."
    return line
