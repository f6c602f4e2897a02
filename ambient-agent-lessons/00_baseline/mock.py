"""The mock reader. It knows nothing of the story or of what day it is.

The subject of a topic is the name and version in it, such as "Quillstore 3". Failing that, it is the
topic's longest word. With no topic in the prompt, every sentence counts as naming the subject.
Rule: given a "Section:" of a page, it quotes every sentence that names the subject.
The careless reader follows the same rule, but adds one to every year that it copies.
"""

import re

from coursekit.mock import MockModel, Prompt


def subject_of(prompt: Prompt) -> str:
    topic = re.search(r"^Topic: (.*)", prompt.last, re.M)
    if topic is None:
        return ""
    if versioned := re.search(r"[A-Z]\w+ \d+", topic[1]):
        return versioned[0]
    words: list[str] = re.findall(r"\w+", topic[1])
    return max(words, key=len, default="")


def sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?]) +|\n", text) if sentence]


def read_section(prompt: Prompt) -> str | None:
    if not re.match(r"(Topic: .*\n)?Section: ", prompt.last):
        return None
    subject = subject_of(prompt)
    source = prompt.last.partition("\n\n")[2]
    quotes = [f"- {sentence}" for sentence in sentences(source) if subject in sentence]
    return "\n".join(quotes) or "nothing"


def with_wrong_years(reply: str | None) -> str | None:
    if reply is None:
        return None
    return re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + 1), reply)


def reader() -> MockModel:
    return MockModel(read_section)


def careless_reader() -> MockModel:
    return MockModel(lambda prompt: with_wrong_years(read_section(prompt)))
