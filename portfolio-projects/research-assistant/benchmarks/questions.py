"""Questions with known answers, from a file laid out as SimpleQA's or FRAMES's is."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.documents.sheets import read_csv

_QUESTION = ("problem", "prompt", "question")
_LINKS = ("metadata", "wiki_links", "urls")
_ADDRESS = re.compile(r"""(?<=['"])https?://\S+?(?=['"][,\]])""")  # in a list, as Python or JSON prints one

Row = dict[str, str]


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    links: list[str]  # the pages that the file says hold the answer


def read_questions(path: Path) -> list[Question]:
    """Read CSV, TSV, JSON lines or a JSON list, or raise `UsageError`."""
    text = read_text(path)
    rows = _json_rows(text, path) if path.suffix.lower() in (".json", ".jsonl") else _table_rows(text, path)
    questions = []
    for number, row in enumerate(rows, 1):
        asked = next((row[name] for name in _QUESTION if row.get(name)), "")
        if not asked or not row.get("answer"):
            raise UsageError(f"{path}: entry {number} needs an answer and one of {', '.join(_QUESTION)}")
        links = [link for name in _LINKS for link in _ADDRESS.findall(row.get(name, ""))]
        questions.append(Question(asked, row["answer"], links))
    if not questions:
        raise UsageError(f"{path} holds no questions")
    return questions


def _json_rows(text: str, path: Path) -> list[Row]:
    try:
        lines = [line for line in text.split("\n") if line.strip()]
        entries = json.loads(text) if text.lstrip().startswith("[") else map(json.loads, lines)
        return [{name.lower(): str(value) for name, value in each.items() if value is not None} for each in entries]
    except (ValueError, AttributeError, RecursionError):
        raise UsageError(f"{path} is neither a JSON list of objects nor one object a line") from None


def _table_rows(text: str, path: Path) -> list[Row]:
    try:
        blocks = read_csv(text, path.name).blocks
    except UnreadableError as error:
        raise UsageError(f"{path} could not be read ({error.failure})") from None
    rows = [block for block in blocks if block.kind == "row" and not block.is_header_row]
    return [{name.lower(): cell for name, cell in row.named_cells} for row in rows]
