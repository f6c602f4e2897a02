"""The mock writer and judge. They compare terms, and understand nothing.

Writer: it copies the sentence of the first source that shares most terms with the question, and cites it.
It never refuses. The careless writer also adds 1 to the first number in that sentence.
Judge: it says yes if the source has all of the claim's numbers, and 70% of its terms.
Rewriter: lesson 05's.
"""

import re

from coursekit.mock import MockModel, Prompt
from rag_lessons.kit.text import sentences
from rag_lessons.l01.terms import terms
from rag_lessons.l05.mock import rewrite

_SHARED = 0.7


def sources_in(prompt: Prompt) -> list[str]:
    return re.findall(r'<source id="\d+">\n(.*?)\n</source>', prompt.last, re.S)


def copy_a_sentence(prompt: Prompt) -> str | None:
    sources = sources_in(prompt)
    if not sources:
        return None
    heading, _, body = sources[0].partition("\n")
    asked = set(terms(prompt.last.rpartition("Question: ")[2]))
    best = max(sentences(body or heading), key=lambda sentence: len(asked & set(terms(sentence))), default="")
    return f"{best} [1]"


def copy_carelessly(prompt: Prompt) -> str | None:
    line = copy_a_sentence(prompt)
    if line is None:
        return None
    return re.sub(r"\d+(?=.* \[1\])", lambda number: str(int(number[0]) + 1), line, count=1)


def judge_by_terms(prompt: Prompt) -> str | None:
    if not prompt.last.startswith("Source: "):
        return None
    source, _, claim = prompt.last.rpartition("\nClaim: ")
    known = set(terms(source))
    shared = [term for term in terms(claim) if term in known]
    has_the_numbers = all(term in known for term in terms(claim) if term.isdecimal())
    return "yes" if has_the_numbers and len(shared) >= _SHARED * len(terms(claim)) else "no"


def answering_model() -> MockModel:
    return MockModel(rewrite, judge_by_terms, copy_a_sentence)


def careless_model() -> MockModel:
    return MockModel(rewrite, judge_by_terms, copy_carelessly)
