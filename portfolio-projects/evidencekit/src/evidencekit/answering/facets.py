"""Two things asked in one breath: "revenue in 2021 and 2022", "主演和导演是谁"."""

import re
from dataclasses import dataclass

from evidencekit.language.scripts import language_of
from evidencekit.language.terms import chinese_words, words
from evidencekit.language.wordlists import pattern

_CONJUNCTION = pattern("questions.conjunction")
_ENGLISH_TOKEN = re.compile(r"\w+(?:[.'’-]\w+)*\s*|\W")
_RESPECTIVELY = "分别"
_MEASURE_WORDS = tuple("年月日届")


@dataclass(frozen=True)
class Facet:
    """The question with only one of the two things left in it."""

    question: str
    thing: str
    other: str

    def is_of_the_other(self, text: str) -> bool:
        """Say whether a text names the thing that was left out, and not this one."""
        return self.other in text and self.thing not in text


def facets_of(question: str) -> list[Facet]:
    """Return a question once for each word beside its conjunction; nothing if it has none, or several."""
    tokens = [token for token in _tokens(question) if token != _RESPECTIVELY]
    joints = [at for at, token in enumerate(tokens) if _CONJUNCTION.fullmatch(token.strip())]
    if len(joints) != 1 or joints[0] in (0, len(tokens) - 1):
        return []
    at = joints[0]
    before, first, second, after = tokens[: at - 1], tokens[at - 1], tokens[at + 1], tokens[at + 2 :]
    if not words(first) or not words(second):
        return []
    pairs = ((first, second), (second, first))
    return [Facet("".join([*before, thing, *after]), thing.strip(), other.strip()) for thing, other in pairs]


def _tokens(question: str) -> list[str]:
    if language_of(question) == "en":
        return _ENGLISH_TOKEN.findall(question)
    tokens: list[str] = []
    for token in chinese_words(question):
        is_counted = token in _MEASURE_WORDS and tokens and tokens[-1].isdigit()
        if tokens and (token.isspace() or is_counted):
            tokens[-1] += token
        else:
            tokens.append(token)
    return tokens
