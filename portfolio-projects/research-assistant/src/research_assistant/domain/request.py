"""What goes into a run. It is stored as JSON."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from evidencekit.answering.questions import MAX_QUESTION
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import has_words, one_line
from evidencekit.language.scripts import Language, language_of
from evidencekit.net.policy import AddressPolicy
from research_assistant.domain.outline import MOST_SECTIONS, PlannedSection

_ONE_REPLY = 1000  # words: a longer report is written section by section


@dataclass(frozen=True)
class Depth:
    """How much a run reads and quotes."""

    parts: int  # sub-questions
    pages: int  # search results read for each
    site_pages: int
    site_seconds: int
    characters: int  # of quoted findings
    turns: int = 0  # that a section's researcher may take with its tools


DEPTHS = {
    "quick": Depth(parts=3, pages=3, site_pages=60, site_seconds=30, characters=2400),
    "standard": Depth(parts=6, pages=5, site_pages=600, site_seconds=150, characters=4500),
    "deep": Depth(parts=8, pages=10, site_pages=6000, site_seconds=900, characters=12000, turns=8),
}


class Supplied(BaseModel):
    """A sub-question that comes with its own material, so that nothing is searched for it."""

    question: str
    evidence: list[Evidence]


class Request(BaseModel):
    """A question, where to look, and what to do with the report."""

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
    outline: list[PlannedSection] = Field(default=[], max_length=MOST_SECTIONS)
    words: int | None = None  # how long the report should be
    audience: str = ""
    clarification: str = ""  # the answer to a question back
    revise: bool = False  # change the report that this follows up, and keep the rest of it

    @field_validator("words")
    @classmethod
    def _is_a_length(cls, value: int | None) -> int | None:
        if value is not None and not 50 <= value <= 20_000:
            raise ValueError("the length is in words, from 50 to 20,000")
        return value

    @field_validator("audience", "clarification")
    @classmethod
    def _is_a_remark(cls, value: str) -> str:
        if len(value) > 1000:
            raise ValueError("an audience or a clarification has at most 1,000 characters")
        return one_line(value)

    @field_validator("question")
    @classmethod
    def _is_a_question(cls, value: str) -> str:
        value = one_line(value)
        if not has_words(value):
            raise ValueError("the question is empty")
        if len(value) > MAX_QUESTION:
            raise ValueError(f"the question is over {MAX_QUESTION:,} characters")
        return value

    @property
    def whole_question(self) -> str:
        """The question, with what the user said that it means."""
        return f"{self.question} ({self.clarification})" if self.clarification else self.question

    @property
    def is_sectioned(self) -> bool:
        """Whether a model would write it from an outline, one section at a time."""
        is_long = (self.words or 0) > _ONE_REPLY
        return not self.supplied and (self.depth == "deep" or bool(self.outline) or self.revise or is_long)

    @property
    def language(self) -> Language:
        """The report's language."""
        return self.lang or language_of(self.question)

    @property
    def limits(self) -> Depth:
        """What its depth allows."""
        return DEPTHS[self.depth]

    @property
    def domains(self) -> AddressPolicy:
        """The domains that it keeps to, and away from."""
        return AddressPolicy(include=tuple(self.include_domains), exclude=tuple(self.exclude_domains))

    @property
    def is_remote(self) -> bool:
        """Whether it came over HTTP or MCP, and not from the operator."""
        return self.readable is not None
