"""What the knowledge base answers with."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel

from evidencekit.citations.verdicts import Verdict
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread


class Sentence(BaseModel):
    """One sentence of an answer, and what the verifier made of it."""

    text: str
    supported: bool
    verdict: Verdict = "unchecked"  # release 1.0.0 judged no meaning, and stored none
    evidence: list[int]
    problems: list[str] = []
    term: str = ""  # that it defines, if it is quoted from a list of definitions
    mark: str = ""  # what stands beside it in the answer, if it is shown without being supported

    @property
    def is_shown(self) -> bool:
        """Whether it is a part of the answer."""
        return self.supported or bool(self.mark)


class Answer(BaseModel):
    """An answer, or a refusal, with all that it rests on."""

    id: str = ""  # also the trace id in the logs
    question: str
    understood_as: str
    status: Literal["answered", "no_evidence"]
    engine: str
    answer: str
    claims: list[Sentence] = []
    evidence: list[Evidence] = []
    nearest: list[Evidence] = []  # passages that came close to a part of the question, and do not answer it
    warnings: list[str] = []
    cached: bool = False

    def public(self) -> dict[str, Any]:
        """Return the JSON that `--json`, the HTTP API and MCP give."""
        data = self.model_dump(mode="json")
        for item, shown in zip(self.evidence + self.nearest, data["evidence"] + data["nearest"], strict=True):
            del shown["snapshot"]
            shown["source"] = source_of(item.url)
        return data


@dataclass
class Ingested:
    """What one ingest did. All but `passages` count files."""

    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    unread: list[Unread] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def source_of(url: str) -> str:
    """Return the path that a file: address names."""
    return url2pathname(urlsplit(url).path)


def place_of(item: Evidence) -> str:
    """Say where a quote is: its file, and its page, cell or nearest headings."""
    parts = [source_of(item.url)]
    if item.page:
        parts.append(f"page {item.page}")
    if item.location:
        parts.append(item.location)
    if item.section and len(parts) == 1:
        parts.append(" > ".join(item.section[-2:]))
    return ", ".join(parts)
