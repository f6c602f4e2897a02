"""A question as a short query for a search engine."""

import re
from collections.abc import Callable

from evidencekit.answering.questions import ASKS, SubQuestion
from evidencekit.language.dates import MONTHS
from evidencekit.language.names import names_in
from evidencekit.language.scripts import HAN, language_of
from evidencekit.language.terms import STOP_WORDS, chinese_words
from evidencekit.language.wordlists import pattern

_SHORT_ENOUGH = {"en": 80, "zh": 30}  # characters, for a question to be sent as it is
_KEYWORDS = 10
_LONGEST_KEYWORD = 40
_QUESTION_WORD = pattern("questions.question_word")
_CLAUSE_BREAK = re.compile(r"[，；;]|,\s")
_TOKEN = re.compile(f'[{HAN}]+|[^\\W{HAN}][^\\s,;:?!()"，。？、{HAN}]*')


def search_query(part: SubQuestion, filters: list[str], keywords: int | None = None) -> str:
    """Return a short question as it is; otherwise its names and its most telling words, in their order."""
    if not keywords and len(part.whole) <= _SHORT_ENOUGH[language_of(part.whole)]:
        return " ".join([part.whole.rstrip("?？"), *filters])
    said = _keywords(f"{part.text} {part.context}")
    best = sorted(said, key=_priority_in(part))[: keywords or _KEYWORDS]
    chosen = [word for word in said if word in best]
    return " ".join([*chosen, *filters])


def _priority_in(part: SubQuestion) -> Callable[[str], tuple[int, int]]:
    """Rank names first, then the asking clause, then the words nearest to it, then the context's longest."""
    names = set(names_in(part.whole))
    asked = _keywords(_asking_clause(part.text))
    own = _keywords(part.text)
    start = own.index(asked[0]) if asked and asked[0] in own else 0

    def priority(word: str) -> tuple[int, int]:
        if word in names:
            return 0, 0
        if word in asked:
            return 1, asked.index(word)
        if word in own:
            return 2, abs(own.index(word) - start)
        return 3, -len(word)

    return priority


def _asking_clause(text: str) -> str:
    """Return the clause that asks, without the story that leads up to it."""
    clauses = [clause for clause in _CLAUSE_BREAK.split(text.rstrip("?？")) if clause.strip()]
    if not clauses:
        return ""
    asking = [clause for clause in clauses if ASKS.search(clause)]
    clause = asking[-1] if asking else clauses[-1]
    opening = _QUESTION_WORD.search(clause)
    return clause[opening.start() :] if opening else clause


def _keywords(text: str) -> list[str]:
    said: list[str] = []
    for token in _TOKEN.findall(text):
        if token.isascii():
            said.append(token.rstrip(".")[:_LONGEST_KEYWORD])
        else:
            said += [word for word in chinese_words(token) if len(word) > 1]
    return [word for word in dict.fromkeys(said) if _is_telling(word)]


def _is_telling(word: str) -> bool:
    return word in MONTHS or word.lower().partition("'")[0] not in STOP_WORDS
