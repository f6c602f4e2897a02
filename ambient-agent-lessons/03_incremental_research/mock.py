"""The mock researcher: lesson 00's reader, and one more rule.

Rule: for each question, it quotes the first sentence of the new text that the old text lacks.
If that sentence takes something back ("no longer", "reversed", "withdrawn"), it overturns the
earlier conclusion that shares most words with it. It can overturn only what its prompt lists.
The rule applies to a prompt with earlier conclusions or numbered questions, however the instructions are worded.
The careless researcher follows the same rule, but adds one to every year that it copies.
"""

import json
import re

from ambient_lessons.l00.mock import read_section, sentences, with_wrong_years
from coursekit.mock import MockModel, Prompt

TAKES_BACK = re.compile(r"no longer|reversed|withdrawn")


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def answer_questions(prompt: Prompt) -> str | None:
    if not re.search(r"^(Earlier conclusions:$|Question \d+: )", prompt.last, re.M):
        return None
    earlier = {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.+)", prompt.last, re.M)}
    answers = []
    for number, old, new in re.findall(r"^Question (\d+): .+(?:\nOld: (.+))?(?:\nNew: (.+))?", prompt.last, re.M):
        now = next((sentence for sentence in sentences(new) if sentence not in old), "")
        shared = {key: len(words(text) & words(now)) for key, text in earlier.items()}
        overturns = max(shared, key=shared.__getitem__) if shared and TAKES_BACK.search(now) else None
        answers.append({"question": int(number), "now": now, "overturns": overturns})
    return json.dumps({"answers": answers})


def researcher() -> MockModel:
    return MockModel(read_section, answer_questions)


def careless_researcher() -> MockModel:
    return MockModel(lambda prompt: with_wrong_years(answer_questions(prompt)))
