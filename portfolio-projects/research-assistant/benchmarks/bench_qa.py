"""Your own model and search on a SimpleQA-style or FRAMES-style file: accuracy, citations and cost. Needs --data FILE."""

import asyncio
import tempfile
import time
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from coursekit.bench import Figure
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import clip, squeeze
from evidencekit.hosting.terminal import err
from evidencekit.models.client import ModelClient, Usage
from research_assistant.config import Settings
from research_assistant.domain.result import ANSWERED, Result
from research_assistant.research.engines.prompts import fitted
from research_assistant.services.intake import make_request
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.questions import Question, read_questions

Grade = Literal["correct", "incorrect", "not_attempted", "ungraded", "failed"]

_TASK = (
    'You grade an answer against the known one. "correct" if it gives all that the known answer gives and '
    'contradicts none of it; "not_attempted" if it gives no answer; otherwise "incorrect". '
    'Reply with JSON: {"grade": "correct"}'
)


class _Graded(BaseModel):
    grade: Literal["correct", "incorrect", "not_attempted"]


@dataclass(frozen=True)
class _Outcome:
    result: Result
    grade: Grade
    seconds: float


def measure_yours(data: Path | None, options: Namespace) -> list[Figure]:
    """Ask each question with the user's own settings, in a home of its own, and grade the summary."""
    if data is None or not data.is_file():
        raise UsageError("this benchmark needs --data FILE: CSV, TSV or JSON lines, with questions and their answers")
    if options.limit < 1:
        raise UsageError("--limit is how many questions to ask: 1 or more")
    questions = read_questions(data)
    if len(questions) > options.limit:
        err(f"Asking the first {options.limit} of {len(questions):,} questions; --limit changes that.")
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.load().model_copy(update={"research_home": Path(home), "database_url": None})
        with ResearchService(settings) as service:
            return asyncio.run(_measure(service, questions[: options.limit], options))


async def _measure(service: ResearchService, questions: list[Question], options: Namespace) -> list[Figure]:
    grading = Usage()
    judge = service.wiring.model(service.wiring.guard(), grading)
    outcomes = []
    try:
        for number, question in enumerate(questions, 1):
            sources = [*options.source, *(question.links if options.links else [])]
            request = make_request(
                question=question.text, sources=sources, depth=options.depth, memory=False, reports_dir=None
            )
            started = time.perf_counter()
            result = await service.research(request)
            seconds = time.perf_counter() - started
            outcomes.append(_Outcome(result, await _grade(question, result, judge), seconds))
            said = clip(result.summary or " ".join(result.warnings), 100)
            err(f"{number}. {outcomes[-1].grade}: {clip(question.text, 60)} Known: {question.answer}. Given: {said}")
    finally:
        if judge:
            await judge.close()
    method = f"graded by {judge.name}" if judge else "the known answer's words stand in the summary"
    return [*_accuracy(outcomes, method), _citations(outcomes), *_cost(outcomes, grading)]


async def _grade(question: Question, result: Result, judge: ModelClient | None) -> Grade:
    if result.status not in ANSWERED:
        return "failed" if result.status == "failed" else "not_attempted"
    if judge is None:
        return "correct" if squeeze(question.answer).casefold() in result.summary.casefold() else "incorrect"
    material = {"The known answer": question.answer, "The answer to grade": result.summary}
    graded = await judge.json(
        "grade", fitted(_TASK, f"Question: {question.text}", material=material), _Graded, strong=True
    )
    return "ungraded" if isinstance(graded, Failure) else graded.grade


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else "none to count"


def _accuracy(outcomes: list[_Outcome], method: str) -> list[Figure]:
    count = [outcome.grade for outcome in outcomes].count
    others = "; ".join(str(count(grade)) for grade in ("not_attempted", "failed", "ungraded"))
    attempted = count("correct") + count("incorrect")
    return [
        Figure("accuracy", f"Correct ({method})", _share(count("correct"), len(outcomes))),
        Figure("attempted", "Correct, of those answered", _share(count("correct"), attempted)),
        Figure("others", "Not attempted; could not look; could not be graded", others),
    ]


def _citations(outcomes: list[_Outcome]) -> Figure:
    claims = [claim for outcome in outcomes for claim in outcome.result.claims]
    cited = [claim for claim in claims if claim.evidence and not claim.is_own]
    label = "Cited sentences that their sources support, by the product's own check; removed ones count against"
    return Figure("citations", label, _share(len([claim for claim in cited if claim.supported]), len(cited)))


def _cost(outcomes: list[_Outcome], grading: Usage) -> list[Figure]:
    usages = [outcome.result.usage for outcome in outcomes]
    tokens = sum(usage.tokens for usage in usages) / len(outcomes)
    calls = sum(usage.model_calls for usage in usages) / len(outcomes)
    seconds = sum(outcome.seconds for outcome in outcomes) / len(outcomes)
    costs = [usage.cost for usage in usages if usage.cost is not None]
    money = f"{sum(costs) / len(costs):.4f}" if costs else "unknown: set MODEL_PRICES"
    return [
        Figure("usage", "For a question: model calls; tokens; seconds", f"{calls:.1f}; {tokens:,.0f}; {seconds:.1f}"),
        Figure("cost", "Cost of a question", money),
        Figure("grading", "Tokens spent on grading, in all", f"{grading.prompt_tokens + grading.completion_tokens:,}"),
    ]
