"""`kb-qa eval`: score your own questions."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.documents.sheets import read_csv, read_xlsx
from kb_qa.records import source_of
from kb_qa.service import KnowledgeBase


class Case(BaseModel, coerce_numbers_to_str=True):
    question: str
    answer: str | list[str] = ""  # text that the answer must hold, or alternatives; none means "must refuse"
    source: str = ""  # how the path of a cited file must end
    page: int | None = None


def read_cases(path: Path) -> list[Case]:
    rows: list[tuple[str, Any]] = []
    where = "it"
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            table = (
                read_xlsx(path.read_bytes(), "") if path.suffix.lower() == ".xlsx" else read_csv(read_text(path), "")
            )
            for block in (block for block in table.blocks if block.kind == "row" and block.cells != block.columns):
                rows.append(
                    (
                        block.location,
                        {name.lower(): cell for name, cell in zip(block.columns, block.cells, strict=False) if cell},
                    )
                )
        elif (text := read_text(path)).lstrip().startswith("["):
            rows = [(f"item {number}", row) for number, row in enumerate(json.loads(text), 1)]
        else:
            for number, line in enumerate(text.split("\n"), 1):
                where = f"line {number}"
                rows += [(where, json.loads(line))] if line.strip() else []
    except (OSError, ValueError, RecursionError, UnreadableError) as error:
        raise UsageError(f"{path}: {where} cannot be read ({error})") from None
    cases = []
    for where, row in rows:
        try:
            cases.append(Case.model_validate(row))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UsageError(f"{path}, {where}: {'.'.join(map(str, problem['loc']))} {problem['msg']}") from None
    if not any(case.answer or case.source for case in cases):
        raise UsageError(f"{path} holds no question with an `answer` or a `source` to check")
    return cases


def _fold(text: str) -> str:
    return "".join(text.casefold().split())


async def evaluate(kb: KnowledgeBase, cases: list[Case]) -> dict[str, Any]:
    rows = []
    for case in cases:
        answer = await kb.ask(case.question, caller="eval")
        wanted = [case.answer] if isinstance(case.answer, str) else case.answer
        said = _fold(" ".join(claim.text for claim in answer.claims if claim.supported))
        cited = any(
            Path(source_of(e.url)).as_posix().endswith(case.source) and case.page in (None, e.page)
            for e in answer.evidence
        )
        correct = (
            cited and any(_fold(text) in said for text in wanted or [""])
            if case.answer or case.source
            else not answer.evidence
        )
        rows.append({"question": case.question, "correct": correct, "status": answer.status, "answer": answer.answer})
    return {"questions": len(rows), "correct": sum(row["correct"] is True for row in rows), "results": rows}
