"""A careful reader that believes what it is shown. It knows nothing of Lantern but what its prompt holds.

Rule 1: asked for the smallest install size, it picks the line with the lowest "N MB".
Rule 2: for each part of any other "What" or "Which" question, it picks the first line that has all of that part's
words and version numbers, the name Lantern aside. It answers with those lines, or says that it found nothing.
"""

import re

from coursekit.mock import MockModel, Prompt
from evidencekit.language.terms import words

NOT_FOUND = "I could not find it."


def parts_of(question: str) -> list[str]:
    return question.split(", and ")


def wants_smallest(question: str) -> bool:
    return "smallest install size" in question


def lines_for(question: str, lines: list[str]) -> list[str]:
    if wants_smallest(question):
        sized = [(int(size[1]), line) for line in lines if (size := re.search(r"(\d+) MB", line))]
        return [min(sized)[1]] if sized else []
    found = (next((line for line in lines if _terms(part) <= _terms(line)), None) for part in parts_of(question))
    return [line for line in found if line]


def _terms(text: str) -> set[str]:
    return {*words(text), *re.findall(r"\d+(?:\.\d+)+", text)} - words("Lantern")


def read_sources(prompt: Prompt) -> str | None:
    material, _, question = prompt.last.rpartition("Question: ")
    if not question.startswith(("What ", "Which ")):
        return None
    return " ".join(lines_for(question, material.split("\n"))) or NOT_FOUND


def reading_model() -> MockModel:
    return MockModel(read_sources)
