"""What flows through the graph. Checkpoints name these classes, so one that moves needs a line in moved.toml."""

import operator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Annotated, Literal, TypedDict

from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from research_assistant.domain.findings import Calculation, Conflict, Found, Notice
from research_assistant.domain.result import Publication, Result


@dataclass(frozen=True)
class Task:
    """One researcher's assignment. With no `characters` to quote, there is no step left to do it."""

    part: SubQuestion
    topic: str  # the planned sub-question that it serves
    round: int = 0
    characters: int = 0

    @property
    def is_affordable(self) -> bool:
        """Whether the run had a step left for it, and so gave it room to quote."""
        return self.characters > 0


@dataclass(frozen=True)
class Branch:
    """A task, and what was found for it."""

    task: Task
    found: Found


@dataclass(frozen=True)
class Finding:
    """A planned sub-question, and the numbers of its evidence, the best first."""

    part: SubQuestion
    evidence: list[int]
    missing: str = ""
    nearest: list[Evidence] = field(default_factory=list)


@dataclass(frozen=True)
class Dossier:
    """Everything that the team has found so far, with its evidence numbered."""

    findings: list[Finding] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    remembered: list[int] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    looked: bool = False

    def item(self, number: int) -> Evidence:
        """Return the evidence of this number."""
        return self.evidence[number - 1]

    @property
    def numbered(self) -> dict[int, Evidence]:
        """All the evidence, by its number."""
        return {item.id: item for item in self.evidence}

    @property
    def answering(self) -> list[Evidence]:
        """Each finding's best evidence first, so that a cut from the end costs every finding alike."""
        numbers: list[int] = []
        for same_rank in zip_longest(*(finding.evidence for finding in self.findings)):
            numbers += sorted(number for number in same_rank if number is not None)
        return [self.item(number) for number in dict.fromkeys(numbers)]


@dataclass(frozen=True)
class Draft:
    """A written answer, with each sentence checked."""

    engine: str
    summary: list[Claim] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    rejected: list[Claim] = field(default_factory=list)  # from a model's draft that was given up
    truncated: bool = False

    @property
    def claims(self) -> list[Claim]:
        """Every sentence, supported or not."""
        in_sections = [claim for section in self.sections for claim in section.claims]
        return [*self.summary, *in_sections, *self.rejected]


@dataclass(frozen=True)
class Review:
    """What is to happen to a draft."""

    verdict: Literal["pass", "revise", "research"] = "pass"
    feedback: str = ""
    tasks: list[Task] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


class TeamState(TypedDict, total=False):
    """The state of the inner graph."""

    tasks: list[Task]
    steps_left: int
    earlier: list[Branch]
    branches: Annotated[list[Branch], operator.add]
    dossier: Dossier


class RunState(TypedDict, total=False):
    """The state of the outer graph."""

    steps: Annotated[int, operator.add]
    branches: list[Branch]
    dossier: Dossier
    calculations: list[Calculation]
    draft: Draft
    review: Review
    seen: list[str]  # a fingerprint of each draft that was reviewed
    corrected: bool  # failed citations have gone back to the writer
    result: Result
    publication: Publication


CHECKPOINTED = (
    Branch,
    Calculation,
    Claim,
    Conflict,
    Dossier,
    Draft,
    Evidence,
    Finding,
    Found,
    Notice,
    Publication,
    Result,
    Review,
    Section,
    SubQuestion,
    Task,
    Unread,
)
