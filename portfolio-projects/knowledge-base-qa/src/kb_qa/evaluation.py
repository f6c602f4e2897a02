"""`kb-qa eval`: score your own questions."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evidencekit.core.decoding import read_text
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.documents.excel import read_xlsx
from evidencekit.documents.sheets import read_csv
from kb_qa.records import Answer, source_of
from kb_qa.service import KnowledgeBase


class Case(BaseModel, coerce_numbers_to_str=True):
    """A question, and what a right answer to it looks like."""

    question: str
    answer: str | list[str] = ""  # text that the answer must hold, or alternatives; none means "must refuse"
    source: str = ""  # how the path of a cited file must end
    page: int | None = None


def read_cases(path: Path) -> list[Case]:
    """Read questions from JSON, JSON lines, CSV or XLSX."""
    is_table = path.suffix.lower() in (".csv", ".tsv", ".xlsx")
    with _reading(path, "it"):
        rows = _table_rows(path) if is_table else _json_rows(path)
    cases = [_case(path, where, row) for where, row in rows]
    if not any(case.answer or case.source for case in cases):
        raise UsageError(f"{path} holds no question with an `answer` or a `source` to check")
    return cases


@contextmanager
def _reading(path: Path, where: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError, UnreadableError) as error:
        raise UsageError(f"{path}: {where} cannot be read ({error})") from None


def _table_rows(path: Path) -> list[tuple[str, Any]]:
    is_workbook = path.suffix.lower() == ".xlsx"
    table = read_xlsx(path.read_bytes(), "") if is_workbook else read_csv(read_text(path), "")
    rows = []
    for block in table.blocks:
        if block.kind == "row" and block.cells != block.columns:
            named = zip(block.columns, block.cells, strict=False)
            rows.append((block.location, {name.lower(): cell for name, cell in named if cell}))
    return rows


def _json_rows(path: Path) -> list[tuple[str, Any]]:
    text = read_text(path)
    if text.lstrip().startswith("["):
        return [(f"item {number}", row) for number, row in enumerate(json.loads(text), 1)]
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with _reading(path, f"line {number}"):
                rows.append((f"line {number}", json.loads(line)))
    return rows


def _case(path: Path, where: str, row: Any) -> Case:
    try:
        return Case.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        raise UsageError(f"{path}, {where}: {name} {problem['msg']}") from None


def _fold(text: str) -> str:
    return "".join(text.casefold().split())


def _is_expected_source(item: Evidence, case: Case) -> bool:
    path = Path(source_of(item.url)).as_posix()
    return path.endswith(case.source) and case.page in (None, item.page)


def _is_correct(answer: Answer, case: Case) -> bool:
    must_refuse = not case.answer and not case.source
    if must_refuse:
        return not answer.evidence
    if not any(_is_expected_source(item, case) for item in answer.evidence):
        return False
    alternatives = [case.answer] if isinstance(case.answer, str) else case.answer
    said = _fold(" ".join(claim.text for claim in answer.claims if claim.supported))
    return not alternatives or any(_fold(text) in said for text in alternatives)


async def evaluate(kb: KnowledgeBase, cases: list[Case]) -> dict[str, Any]:
    """Ask each question, and count the right answers."""
    rows: list[dict[str, Any]] = []
    for case in cases:
        answer = await kb.ask(case.question, caller="eval")
        correct = _is_correct(answer, case)
        rows.append({"question": case.question, "correct": correct, "status": answer.status, "answer": answer.answer})
    right = [row for row in rows if row["correct"]]
    return {"questions": len(rows), "correct": len(right), "results": rows}
