"""The scoreboard, with this lesson's row."""

from collections.abc import Callable

from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.l00.measuring import Chunk, Result, answerable
from rag_lessons.l00.scoreboard import Row
from rag_lessons.l04 import scoreboard as earlier
from rag_lessons.l05.mock import rewriting_model
from rag_lessons.l05.rewriting import Rewriter


def in_conversation(search: Callable[[str, str], list[Chunk]], questions: list[Question]) -> list[Result]:
    """Like `measure`, but the search is also told what was asked before."""
    return [Result(question, search(question.text, question.earlier)) for question in answerable(questions)]


def rows(options: Options, questions: list[Question]) -> list[Row]:
    rewriter = Rewriter(options.model(rewriting_model()), earlier.reranker(options).search)
    own = Row(f"05 + rewriting ({options.label})", rewriter.search, in_conversation(rewriter.search, questions))
    return [*earlier.rows(options, questions), own]
