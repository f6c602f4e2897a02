"""What flows through the graph. All of it is checkpointed, so these classes keep their names and modules."""

import operator
from dataclasses import dataclass, field
from typing import Annotated, Literal, TypedDict

from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from research_assistant.records import Calculation, Conflict, Found, Notice, Publication, Result


@dataclass(frozen=True)
class Task:
    part: SubQuestion
    topic: str  # the planned sub-question that it serves
    round: int = 0
    characters: int = 0


@dataclass(frozen=True)
class Branch:
    task: Task
    found: Found


@dataclass(frozen=True)
class Finding:
    part: SubQuestion
    evidence: list[int]
    missing: str = ""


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

    @property
    def numbered(self) -> dict[int, Evidence]:
        return {item.id: item for item in self.evidence}

    @property
    def answering(self) -> list[Evidence]:
        """Each finding's best evidence first, so that a cut from the end costs every finding alike."""
        ranked = sorted((at, number) for finding in self.findings for at, number in enumerate(finding.evidence))
        return [self.evidence[number - 1] for number in dict.fromkeys(number for _, number in ranked)]


@dataclass(frozen=True)
class Draft:
    engine: str
    summary: list[Claim] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    rejected: list[Claim] = field(default_factory=list)  # from a model's draft that was given up
    truncated: bool = False

    @property
    def claims(self) -> list[Claim]:
        return [*self.summary, *(claim for section in self.sections for claim in section.claims), *self.rejected]


@dataclass(frozen=True)
class Review:
    verdict: Literal["pass", "revise", "research"] = "pass"
    feedback: str = ""
    tasks: list[Task] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


class TeamState(TypedDict, total=False):
    tasks: list[Task]
    steps_left: int
    earlier: list[Branch]
    branches: Annotated[list[Branch], operator.add]
    dossier: Dossier


class RunState(TypedDict, total=False):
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
    *(Task, Branch, Finding, Dossier, Draft, Review, SubQuestion, Claim, Section, Evidence, Unread),
    *(Calculation, Conflict, Found, Notice, Publication, Result),
)
