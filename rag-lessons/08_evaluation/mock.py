"""The mock judge. Its biases are written in, so that the lesson's probes have something to find.

Rule 1: given a reference that only one answer contains, it chooses that one.
Rule 2: otherwise an answer gets a point for each term that it shares with the question, and one for every
twenty terms of length. B wins only if it leads by more than two points.
"""

import json

from coursekit.mock import MockModel, Prompt
from rag_lessons.l01.terms import terms

_HEAD_START = 2
_TERMS_A_POINT = 20


def points(question: str, answer: str) -> float:
    return len(set(terms(question)) & set(terms(answer))) + len(terms(answer)) / _TERMS_A_POINT


def choose(prompt: Prompt) -> str | None:
    if not prompt.last.startswith('{"question"'):
        return None
    asked = json.loads(prompt.last)
    reference = asked.get("the right answer contains")
    containing = [letter for letter in "AB" if reference and reference in asked[letter]]
    if len(containing) == 1:
        return containing[0]
    lead = points(asked["question"], asked["B"]) - points(asked["question"], asked["A"])
    return "B" if lead > _HEAD_START else "A"


def judging_model() -> MockModel:
    return MockModel(choose)
