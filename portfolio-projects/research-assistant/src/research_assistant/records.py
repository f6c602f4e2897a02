"""What goes into a run, and what comes out. Both are stored as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from evidencekit.answering.questions import MAX_QUESTION
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from evidencekit.core.text import printable, squeeze
from evidencekit.language.scripts import Language, language_of

Status = Literal["complete", "partial", "no_evidence", "failed"]
SHIFT_RUN = "w-"  # how the id of a run begins when a watch started it


@dataclass(frozen=True)
class Depth:
    parts: int  # sub-questions
    pages: int  # search results read for each
    site_pages: int
    site_seconds: int
    characters: int  # of quoted findings


DEPTHS = {
    "quick": Depth(3, 3, 60, 30, 2400),
    "standard": Depth(6, 5, 600, 150, 4500),
    "deep": Depth(8, 10, 6000, 900, 12000),
}


class Supplied(BaseModel):
    """A sub-question that comes with its own material, so that nothing is searched for it."""

    question: str
    evidence: list[Evidence]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str
    sources: list[str] = Field(default=[], max_length=200)
    web: bool = False  # search the web beside `sources`; with no sources it always is
    include_domains: list[str] = Field(default=[], max_length=200)
    exclude_domains: list[str] = Field(default=[], max_length=200)
    lang: Language | None = None
    depth: Literal["quick", "standard", "deep"] = "standard"
    browser: bool = False
    follow_up: str | None = None
    memory: bool = True
    background: str = ""  # earlier conclusions: context for the writer, never evidence
    supplied: list[Supplied] = []
    reports_dir: str | None = "reports"  # None keeps the report in the store alone
    publish: str | None = None
    dry_run: bool = False
    approval: bool = False
    readable: list[str] | None = None  # for a remote caller: the only folders whose files may be recalled

    @field_validator("question")
    @classmethod
    def _is_a_question(cls, value: str) -> str:
        value = squeeze(printable(value))
        if not any(character.isalnum() for character in value):
            raise ValueError("the question is empty")
        if len(value) > MAX_QUESTION:
            raise ValueError(f"the question is over {MAX_QUESTION:,} characters")
        return value

    @property
    def language(self) -> Language:
        return self.lang or language_of(self.question)

    @property
    def limits(self) -> Depth:
        return DEPTHS[self.depth]


@dataclass(frozen=True)
class Notice:
    """Something that the reader must be told. `kind` chooses the sentence, in the report's language."""

    kind: str
    subject: str = ""
    reason: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Calculation:
    label: str
    code: str
    inputs: dict[str, str]  # name -> the number as quoted
    sources: dict[str, int]  # name -> the evidence that holds it
    result: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Conflict:
    question: str
    first: int
    second: int


class ClaimRecord(BaseModel):
    text: str
    supported: bool
    evidence: list[int]
    problems: list[str] = []


class UsageRecord(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated: bool = False
    cost: float | None = None


class Publication(BaseModel):
    status: Literal["awaiting_approval", "rejected", "published", "dry_run", "failed", "skipped"]
    target: str
    key: str = ""
    detail: str = ""


class Result(BaseModel):
    run_id: str
    question: str
    understood_as: str = ""  # a follow-up, spelled out
    status: Status
    engine: str
    language: Language = "en"
    report_path: str | None = None
    markdown: str
    summary: str = ""
    claims: list[ClaimRecord] = []
    evidence: list[Evidence] = []
    unread: list[Unread] = []
    warnings: list[str] = []
    calculations: list[Calculation] = []
    conflicts: list[Conflict] = []
    usage: UsageRecord = UsageRecord()
    publication: Publication | None = None

    def public(self) -> dict[str, Any]:
        """The JSON that `--json`, the HTTP API and MCP give."""
        data = self.model_dump(mode="json")
        for item in data["evidence"]:
            del item["snapshot"]
        return data


@dataclass(frozen=True)
class Event:
    """One line of a run's trace. Those with id 0 are passing progress, and are not stored."""

    kind: str
    data: dict[str, Any] = field(default_factory=dict)
    at: str = ""
    id: int = 0


@dataclass(frozen=True)
class Found:
    """What the sources gave for one sub-question."""

    evidence: list[Evidence] = field(default_factory=list)
    answered: bool = False
    looked: bool = False  # something was read, or a search truly had no results
    missing: str = ""  # names in the question that no source mentions
    unread: list[Unread] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)  # web pages that a browser could open, best first
    snippets: list[Evidence] = field(default_factory=list)  # what the search engine showed of unread leads
    browsed: list[str] = field(default_factory=list)  # leads that a browser has read
