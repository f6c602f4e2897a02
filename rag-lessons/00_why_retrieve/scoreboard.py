"""The running scoreboard, and the tables that show whom a change helped and whom it hurt."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.kit.text import opening
from rag_lessons.l00.baseline import SharedWords, paragraphs
from rag_lessons.l00.measuring import Chunk, Result, Search, measure, mrr, recall

_EXAMPLES = 3  # chunks printed for one question


@dataclass(frozen=True)
class Row:
    name: str
    search: Search
    results: list[Result]


def row(name: str, search: Search, questions: list[Question]) -> Row:
    return Row(name, search, measure(search, questions))


def rows(options: Options, questions: list[Question]) -> list[Row]:
    """The scoreboard so far. Each later lesson adds to it, and every row is measured again on every run."""
    baseline = SharedWords(paragraphs(options.library.documents))
    return [row("00 shared words", baseline.search, questions)]


def recall_where(results: list[Result], is_wanted: Callable[[Question], bool]) -> str:
    chosen = [result for result in results if is_wanted(result.question)]
    return f"{recall(chosen):.2f}" if chosen else "-"


def show_rows(first_column: str, board: list[Row]) -> None:
    lines = []
    for each in board:
        english = recall_where(each.results, lambda question: question.language == "en")
        chinese = recall_where(each.results, lambda question: question.language == "zh")
        cost = fmean(result.tokens for result in each.results)
        lines.append(
            [each.name, f"{recall(each.results):.2f}", english, chinese, f"{mrr(each.results):.2f}", round(cost)]
        )
    table([first_column, "Recall@5", "English", "Chinese", "MRR", "Tokens"], lines)


def show_scoreboard(board: list[Row], options: Options) -> None:
    heading("Scoreboard")
    show_rows(f"{len(board[0].results)} questions", board)
    if options.ask:
        heading("Your question")
        show_chunks(board[-1].search(options.ask))


def show_chunks(chunks: list[Chunk]) -> None:
    for rank, chunk in enumerate(chunks[:_EXAMPLES], start=1):
        print(f"  {rank}. {chunk.document}: {opening(chunk.text, 70)}")
    if not chunks:
        print("  nothing was found")


def show_result(result: Result) -> None:
    print(f"Q: {result.question.text}")
    for label in result.question.evidence:
        print(f"  needs {label.document}: {opening(label.quote, 70)}")
    show_chunks(result.chunks)


def standing(result: Result) -> float:
    """A question does better if more of its answer is found, or it is found higher."""
    return result.recall + result.reciprocal_rank


def show_change(before: Row, after: Row) -> tuple[int, int]:
    """Print recall by kind of question, and the question that lost most. Return how many got better, and worse."""
    was = {result.question: standing(result) for result in before.results}
    better = [result for result in after.results if standing(result) > was[result.question]]
    worse = [result for result in after.results if standing(result) < was[result.question]]
    lines = []
    for kind in sorted({result.question.kind for result in after.results}):
        old, new = of_kind(before.results, kind), of_kind(after.results, kind)
        counts = [len(of_kind(better, kind)), len(of_kind(worse, kind))]
        lines.append([kind, len(new), f"{recall(old):.2f}", f"{recall(new):.2f}", *counts])
    table(["Recall@5 by kind", "Questions", before.name, after.name, "Better", "Worse"], lines)
    self_contained = [result for result in worse if not result.question.earlier]
    if self_contained:
        print("One that got worse:")
        show_result(min(self_contained, key=lambda result: standing(result) - was[result.question]))
    return len(better), len(worse)


def show_gain(board: list[Row], options: Options) -> None:
    """Claim that the last row helped more questions than it hurt, and print the scoreboard."""
    heading("Better and worse")
    better, worse = show_change(board[-2], board[-1])
    options.claim(better > worse, f"{better} questions got better, and {worse} got worse")
    show_scoreboard(board, options)


def of_kind(results: list[Result], kind: str) -> list[Result]:
    return [result for result in results if result.question.kind == kind]
