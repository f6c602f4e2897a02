"""The mock colleague: lesson 03's researcher, and one more rule.

Rule: a line of news that doesn't name the topic's subject is none. One that names it is major
if it holds a phrase of GRAVE, and otherwise minor. The highest line decides. With no topic, every line is on it.
The rule applies to a prompt that asks to grade news, or whose material is "New:" or "Was:" lines.
"""

import json
import re

from ambient_lessons.l00.mock import read_section, subject_of
from ambient_lessons.l03.mock import answer_questions
from coursekit.mock import MockModel, Prompt

GRAVE = re.compile(r"reversed|no longer|withdrawn|deadline|security fix|breaking change")


def grade_news(prompt: Prompt) -> str | None:
    holds_news = re.match(r"(Topic: .*\n\n)?(New|Was): ", prompt.last)
    if not (holds_news or prompt.system.startswith("You grade news")):
        return None
    subject = subject_of(prompt)
    news = [line for line in re.findall(r"^(?:Was: .+\nNow|New): .+", prompt.last, re.M) if subject in line]
    if grave := GRAVE.search("\n".join(news)):
        return json.dumps({"reason": f"it says '{grave[0]}'", "level": "major"})
    if news:
        return json.dumps({"reason": "on the topic, and can wait", "level": "minor"})
    return json.dumps({"reason": f"not about {subject}", "level": "none"})


def colleague() -> MockModel:
    return MockModel(read_section, answer_questions, grade_news)
