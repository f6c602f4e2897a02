"""Questions over real public tables, with no model, against answers that are computed independently."""

import asyncio
import re
import tempfile
from collections import Counter
from pathlib import Path

from coursekit.bench import Figure
from kb_qa.records import Answer
from kb_qa.service import KnowledgeBase
from kb_qa_benchmarks import table_questions
from kb_qa_benchmarks.bench_kb import open_kb
from kb_qa_benchmarks.public_tables import SAVED, fetch, grid_of, save
from research_assistant_benchmarks.world import fetch_models

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_ROUNDING = 0.00005  # an average is given to four places


def is_right(answer: Answer, expected: table_questions.Expected) -> bool:
    """A figure must be the first of the result. A name must be in a result that lists no rival."""
    if not answer.calculations:
        return False
    result = answer.calculations[0].result
    if isinstance(expected, str | tuple):
        names = [expected] if isinstance(expected, str) else expected
        return all(name in result for name in names) and result.count(";") == len(names) - 1
    figure = _NUMBER.search(result)
    return figure is not None and abs(float(figure.group().replace(",", "")) - expected) <= _ROUNDING


def _verdicts(kb: KnowledgeBase, cases: list[table_questions.Case]) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    for question, expected in cases:
        answer = asyncio.run(kb.ask(question))
        if is_right(answer, expected):
            verdict = "right"
        elif answer.status != "answered":
            verdict = "declined"
        else:
            verdict = "warned" if answer.warnings else "wrong"
        verdicts[verdict] += 1
        if verdict != "right" or answer.warnings:
            print(f"{verdict}: {question} ({expected})", answer.answer, *answer.warnings, sep="\n  ", flush=True)
    return verdicts


def _figures(key: str, label: str, verdicts: Counter[str]) -> list[Figure]:
    asked, right, wrong = verdicts.total(), verdicts["right"], verdicts["wrong"]
    others = f"{verdicts['warned']}, {verdicts['declined']}"
    return [
        Figure(key, f"{label}: right", f"{right} of {asked} ({right / asked:.0%})", "80%", right >= 0.8 * asked),
        Figure(f"{key}_wrong", f"{label}: wrong with no warning", f"{wrong} of {asked}", "2%", wrong <= 0.02 * asked),
        Figure(f"{key}_others", f"{label}: not right but with a warning; declined or asked back", others),
    ]


def measure(data: Path | None) -> list[Figure]:
    fetch_models()
    with tempfile.TemporaryDirectory() as scratch, open_kb(Path(scratch, "home")) as kb:
        tables = fetch(Path(scratch, "data"))
        folder = Path(scratch, "tables")
        folder.mkdir()
        for saved in SAVED:
            save(grid_of(saved, tables[Path(saved.source).stem]), folder / saved.name)
        asyncio.run(kb.ingest([folder]))
        development = _verdicts(kb, table_questions.development(tables))
        held_out = _verdicts(kb, table_questions.held_out(tables))
    return [*_figures("development", "Development", development), *_figures("held_out", "Held out", held_out)]
