"""The practice library: documents, and questions labelled with the words that answer them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from coursekit.paths import ROOT

FOLDER = ROOT / "rag-lessons" / "library"


@dataclass(frozen=True)
class Document:
    name: str
    text: str  # Markdown


@dataclass(frozen=True)
class Quote:
    """The words that answer a question. Labelling words, not chunks, lets any way of cutting be scored."""

    document: str
    quote: str


@dataclass(frozen=True)
class Question:
    text: str
    evidence: tuple[Quote, ...] = ()  # none, if the library does not answer it
    answers: tuple[str, ...] = ()  # what a right answer must contain
    kind: str = "yours"
    language: str = "en"
    earlier: str = ""  # what the user asked just before
    standalone: str = ""  # a follow-up, as it would be asked alone
    id: str = ""


@dataclass(frozen=True)
class Library:
    documents: tuple[Document, ...]
    questions: tuple[Question, ...]

    def _share(self, *remainders: int) -> list[Question]:
        """Questions are listed by kind, so every fifth one is a fair sample."""
        return [question for at, question in enumerate(self.questions) if at % 5 in remainders]

    @property
    def development(self) -> list[Question]:
        """Two fifths: what the lessons look at, and choose by."""
        return self._share(0, 2)

    @property
    def held_out(self) -> list[Question]:
        """Two fifths that choose nothing. Lesson 08 is the first to ask them."""
        return self._share(1, 3)

    @property
    def training(self) -> list[Question]:
        """One fifth, for whatever learns from labels."""
        return self._share(4)


def question_from(entry: dict[str, Any]) -> Question:
    """Read one `[[question]]` of a TOML file."""
    evidence = tuple(Quote(**quote) for quote in entry.get("evidence", []))
    answers = tuple(entry.get("answers") or [quote.quote for quote in evidence])
    return Question(**{**entry, "evidence": evidence, "answers": answers})


@cache
def practice_library() -> Library:
    documents = [Document(file.name, file.read_text("utf-8")) for file in sorted(FOLDER.glob("documents/*.md"))]
    questions: list[Question] = []
    for file in sorted(FOLDER.glob("questions/*.toml")):
        entries = tomllib.loads(file.read_text("utf-8"))["question"]
        questions += map(question_from, entries)
    questions.sort(key=lambda question: question.kind)
    return Library(tuple(documents), tuple(questions))
