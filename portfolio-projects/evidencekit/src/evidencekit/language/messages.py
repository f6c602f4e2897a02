"""The one way to say something in the reader's language. The catalogues are messages/*.toml."""

import tomllib
from functools import cache
from pathlib import Path

from evidencekit.language.scripts import Language


@cache
def catalogue(language: Language) -> dict[str, str]:
    """Return every message of a language, by keys such as "report.summary"."""
    text = (Path(__file__).parent / "messages" / f"{language}.toml").read_text("utf-8")
    sections = tomllib.loads(text)
    return {f"{name}.{key}": message for name, section in sections.items() for key, message in section.items()}


def translate(key: str, language: Language, **values: object) -> str:
    """Return a message with its blanks filled in."""
    return catalogue(language)[key].format(**values)
