"""What the model is asked, and the shapes that it must answer in."""

from typing import Literal

from pydantic import BaseModel, Field

from evidencekit.core.evidence import Evidence
from evidencekit.core.text import clip
from evidencekit.language.scripts import Language
from evidencekit.models.chat import Message
from evidencekit.models.client import Prompt
from evidencekit.models.fence import DATA_RULE, fence, fence_evidence

_LANGUAGES = {"en": "English", "zh": "Chinese"}


class Plan(BaseModel):
    """The reply to `plan`."""

    sub_questions: list[str] = Field(min_length=1)


class Reading(BaseModel):
    """The reply to `read`."""

    relevant: list[int]


class Input(BaseModel):
    """A figure, and the source that gives it."""

    value: str | float
    source: int


class Proposal(BaseModel):
    """One calculation."""

    label: str
    inputs: dict[str, Input]
    code: str
    unit: str = ""


class Proposals(BaseModel):
    """The reply to `calculate`."""

    calculations: list[Proposal]


class Verdict(BaseModel):
    """The reply to `review`."""

    verdict: Literal["pass", "revise", "research"]
    feedback: str = ""
    questions: list[str] = []
    conflicts: list[tuple[int, int]] = []


def _prompt(instruction: str, task: str, evidence: list[Evidence] | None = None, material: str = "") -> Prompt:
    """Return a prompt that fits any room. Beside evidence, other material gets a third of it."""

    def build(room: int) -> list[Message]:
        fenced = []
        if material:
            tokens = room // 3 if evidence else room
            characters = tokens * 3 if material.isascii() else tokens
            fenced.append(fence("context", clip(material, max(1, characters))))
            room -= tokens
        if evidence:
            fenced.append(fence_evidence(evidence, room))
        system = f"{instruction} {DATA_RULE}" if fenced else instruction
        return [{"role": "system", "content": system}, {"role": "user", "content": "\n".join([*fenced, task])}]

    return build


def plan(question: str, most: int, language: Language, earlier: str) -> Prompt:
    """Ask for at most `most` sub-questions."""
    return _prompt(
        f"You plan research. Split the question into 1 to {most} short, self-contained sub-questions in "
        f"{_LANGUAGES[language]}, as few as cover it. Keep names and versions exact. "
        'Reply with JSON: {"sub_questions": ["..."]}',
        f"Question: {question}",
        material=f"The question follows this one: {earlier}" if earlier else "",
    )


def read(question: str, evidence: list[Evidence]) -> Prompt:
    """Ask which of some quotes help to answer a question."""
    return _prompt(
        "You select evidence. List the ids of the sources that help to answer the question, best first; "
        'none if none does. Reply with JSON: {"relevant": [1]}',
        f"Question: {question}",
        evidence,
    )


def calculate(question: str, evidence: list[Evidence]) -> Prompt:
    """Ask for the code of any calculation that a question needs."""
    return _prompt(
        "You set up calculations. For each number that the question needs computed, name its inputs exactly as the "
        "sources give them, and write Python whose last line is the result. Reply with JSON: "
        '{"calculations": [{"label": "...", "inputs": {"a": {"value": "120", "source": 1}}, "code": "a * 2", '
        '"unit": ""}]}',
        f"Question: {question}",
        evidence,
    )


def write(question: str, language: Language, evidence: list[Evidence], background: str, notes: list[str]) -> Prompt:
    """Ask for the report."""
    return _prompt(
        f'You write a research report in {_LANGUAGES[language]}, in Markdown: "## Summary" with the direct answer, '
        'then "## Findings". Use only the sources. End every sentence with the ids of its sources, like [1]. '
        "Copy numbers, dates and names exactly, and do no arithmetic. Write no links, references or limitations.",
        "\n".join([*notes, f"Question: {question}"]),
        evidence,
        f"Earlier conclusions, which may be out of date and cannot be cited:\n{background}" if background else "",
    )


def review(question: str, draft: str) -> Prompt:
    """Ask for a verdict on a draft."""
    return _prompt(
        'You review a draft. "pass" if it answers the question; "revise" with feedback if it is badly written; '
        '"research" with short questions if facts are missing. List pairs of source ids that contradict each other. '
        'Reply with JSON: {"verdict": "pass", "feedback": "", "questions": [], "conflicts": []}',
        f"Question: {question}",
        material=draft,
    )
