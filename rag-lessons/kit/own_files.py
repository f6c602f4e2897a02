"""`--docs FOLDER`: the learner's files as a library, read by the products' readers."""

import random
import textwrap
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import printable
from evidencekit.documents import Block, read_file
from evidencekit.documents.folders import list_files
from evidencekit.hosting.terminal import err
from evidencekit.language.scripts import estimate_tokens, language_of
from rag_lessons.kit.library import Document, Library, Question, Quote, practice_library, question_from
from rag_lessons.kit.text import sentences, squeezed

QUESTIONS = "questions.toml"
MOST_CHARACTERS = 500_000  # LSA holds every chunk against every term in memory
FEWEST_QUESTIONS = 5  # with an answer: one for each fifth of the split
_MADE_UP = 200
_ASKABLE_TOKENS = range(10, 60)
_KEPT_SHARE = 0.5


@cache
def own_library(folder: Path) -> Library:
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"--docs needs a folder, and {folder} is not one")
    documents = _documents(folder)
    if (folder / QUESTIONS).exists():
        questions = _labelled(folder / QUESTIONS, documents)
    else:
        err(f"No {QUESTIONS}, so each question is half the words of one of your sentences. That flatters keywords.")
        questions = _made_up(documents)
    if len([question for question in questions if question.evidence]) < FEWEST_QUESTIONS:
        raise UsageError(
            f"{folder} gives fewer than {FEWEST_QUESTIONS} questions with an answer; add text or questions"
        )
    questions.sort(key=lambda question: (not question.evidence, question.kind))
    return Library(tuple(documents), tuple(questions))


def _documents(folder: Path) -> list[Document]:
    listing = list_files(folder)
    for skipped in listing.skipped:
        if not skipped.url.endswith(QUESTIONS):
            err(f"Not read: {skipped.url} ({skipped.detail})")
    documents = []
    size = 0
    for file in listing.files:
        if file.name == QUESTIONS:
            continue
        read = read_file(file)
        if isinstance(read, Failure):
            err(f"Not read: {file} ({read})")
            continue
        text = printable("\n\n".join(map(_as_markdown, read.blocks)))
        documents.append(Document(file.relative_to(folder).as_posix(), text))
        size += len(text)
        if size > MOST_CHARACTERS:
            raise UsageError(
                f"the lessons take {MOST_CHARACTERS:,} characters at most; give a smaller folder, or use kb-qa"
            )
    return documents


def _as_markdown(block: Block) -> str:
    if block.kind == "heading":
        return f"{'#' * min(max(block.level, 1), 6)} {block.text.lstrip('# ')}"
    if block.kind == "row":
        return block.row_reading
    if block.kind == "code":
        return textwrap.indent(block.text, "    ")  # or a comment would be taken for a heading
    return block.text


def _labelled(file: Path, documents: list[Document]) -> list[Question]:
    try:
        entries = tomllib.loads(read_text(file)).get("question", [])
        TypeAdapter(list[Question]).validate_python(entries)
        questions = [question_from(entry) for entry in entries]
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(part for part in problem["loc"] if isinstance(part, str))
        raise UsageError(f"{file}: a question's {field or 'entry'}: {problem['msg']}") from None
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise UsageError(f"{file}: {error}") from None
    texts = {document.name: squeezed(document.text) for document in documents}
    for question in questions:
        for label in question.evidence:
            if not squeezed(label.quote) or squeezed(label.quote) not in texts.get(label.document, ""):
                raise UsageError(f"{file}: {label.document!r} was not read, or does not say {label.quote!r}")
    return [replace(question, language=language_of(question.text)) for question in questions]


def _made_up(documents: list[Document]) -> list[Question]:
    """For questions with no answer, the practice library's are borrowed: they are about an invented company."""
    labels = []
    for document in documents:
        paragraphs = [block for block in document.text.split("\n\n") if not block.startswith("#")]
        for paragraph in paragraphs:
            askable = [each for each in sentences(paragraph) if estimate_tokens(each) in _ASKABLE_TOKENS]
            labels += [Quote(document.name, sentence) for sentence in askable]
    dice = random.Random(0)
    chosen = dice.sample(labels, min(len(labels), _MADE_UP))
    absent = [question for question in practice_library().questions if not question.evidence]
    return [_half_of(label, dice) for label in chosen] + absent[: len(chosen) // 5]


def _half_of(label: Quote, dice: random.Random) -> Question:
    language = language_of(label.quote)
    if language == "zh":
        pieces = [label.quote[at : at + 3] for at in range(0, len(label.quote), 3)]
    else:
        pieces = label.quote.split()
    kept = dice.sample(pieces, max(1, round(_KEPT_SHARE * len(pieces))))
    return Question(" ".join(kept), (label,), (label.quote,), "made-up", language)
