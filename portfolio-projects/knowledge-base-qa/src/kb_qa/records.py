"""What the knowledge base answers with."""

from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel

from evidencekit.core.evidence import Evidence


class Sentence(BaseModel):
    text: str
    supported: bool
    evidence: list[int]
    problems: list[str] = []


class Answer(BaseModel):
    id: str = ""  # also the trace id in the logs
    question: str
    understood_as: str
    status: Literal["answered", "no_evidence"]
    engine: str
    answer: str
    claims: list[Sentence] = []
    evidence: list[Evidence] = []
    warnings: list[str] = []
    cached: bool = False

    def public(self) -> dict[str, Any]:
        data = self.model_dump(mode="json")
        for item, shown in zip(self.evidence, data["evidence"], strict=True):
            del shown["snapshot"]
            shown["source"] = source_of(item.url)
        return data


def source_of(url: str) -> str:
    return url2pathname(urlsplit(url).path)


def place_of(item: Evidence) -> str:
    where = f"page {item.page}" if item.page else "" if item.location else " > ".join(item.section[-2:])
    return ", ".join(filter(None, [source_of(item.url), where, item.location]))
