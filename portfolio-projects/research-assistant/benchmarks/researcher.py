"""A stand-in for a model in a deep run. It decides from its prompt alone, by these rules.

Outline: a section for each thing that the request asks, or lists after a colon.
Research: note the passages that share words with its questions. Then follow the first lead that the newest passage
names: a link whose words stand in it, or else a capitalised name that it has not yet searched for.
Writing: copy the first sentence of each source.
"""

import json
import re

from coursekit.mock import Message, Prompt, tool_call
from evidencekit.answering.questions import split_question
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words

_SOURCE = re.compile(r'<source id="(\d+)">\n([^\n]*)\n(.*?)\n</source>', re.S)
_LINKS = re.compile(r'<source id="links">\n(.*?)\n</source>', re.S)
_LINK = re.compile(r"(.+) <(\S+)>")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ [A-Z][a-z]+")
_CITED_LINE = re.compile(r"^.+ (?:\[\d+\])+$", re.M)
_NOTES_A_TURN = 5
_SUMMARY_LINES = 3


def _question(prompt: Prompt) -> str:
    return prompt.last.rpartition("Question: ")[2].partition("\n")[0]


def outline(prompt: Prompt) -> str:
    question = _question(prompt)
    listed = question.partition(": ")[2].rstrip(".")
    topics = listed.split("; ") if listed else [part.whole for part in split_question(question)]
    sections = [
        {"heading": topic, "questions": [topic], "form": "table" if topic.startswith("compare") else "prose"}
        for topic in topics
    ]
    return json.dumps({"sections": sections})


def _together(calls: list[Message]) -> Message:
    made = [{**call["tool_calls"][0], "id": f"call_{number}"} for number, call in enumerate(calls)]
    return {"role": "assistant", "content": "", "tool_calls": made}


def research(prompt: Prompt) -> Message:
    turn = max((at for at, message in enumerate(prompt.messages) if message["role"] == "assistant"), default=0)
    newest = Prompt(prompt.messages[turn + 1 :]).text
    task = prompt.said_by("user")[0]
    asked = words(task.partition("Your questions:")[2].partition("\nOthers")[0].partition("\nYou have")[0])
    passages = [(int(number), text) for number, _, text in _SOURCE.findall(newest)]
    followed_a_lead = turn > 0
    useful = [(number, text) for number, text in passages if followed_a_lead or asked & words(text)]
    calls = [tool_call("note", fact=sentences(text)[0], sources=[number]) for number, text in useful[:_NOTES_A_TURN]]
    lead = _lead(useful[0][1], newest, prompt) if useful else None
    return _together([*calls, lead or tool_call("finish")])


def _lead(passage: str, newest: str, prompt: Prompt) -> Message | None:
    tried = json.dumps([message.get("tool_calls") for message in prompt.messages]) + prompt.said_by("user")[0][:400]
    for label, url in _LINK.findall("\n".join(_LINKS.findall(newest))):
        if label in passage and url not in tried:
            return tool_call("open", url=url)
    for name in _NAME.findall(passage):
        if name not in tried:
            return tool_call("search", query=name)
    return None


def review(prompt: Prompt) -> str:
    """Give a standard run the same chance: ask about the last name in the draft that no source is headed by."""
    places = " ".join(place for _, place, _ in _SOURCE.findall(prompt.last))
    leads = [name for name in _NAME.findall(prompt.last) if name not in places]
    if "You review one section" in prompt.system or not leads:
        return '{"verdict": "pass"}'
    return json.dumps({"verdict": "research", "questions": leads[-1:]})


def section(prompt: Prompt) -> str:
    found = [
        (number, place, sentences(" ".join(text.split()))[0]) for number, place, text in _SOURCE.findall(prompt.last)
    ]
    if "Markdown table" not in prompt.last:
        return "\n\n".join(f"{sentence} [{number}]" for number, _, sentence in found)
    rows = [
        f"| {place.partition(' >')[0]} | {sentence.replace('|', '/')} [{number}] |" for number, place, sentence in found
    ]
    return "\n".join(["| Page | Says |", "| --- | --- |", *rows])


def summary(prompt: Prompt) -> str:
    return "\n".join(f"- {line}" for line in _CITED_LINE.findall(prompt.last)[-_SUMMARY_LINES:])
