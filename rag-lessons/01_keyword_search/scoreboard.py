"""The scoreboard, with this lesson's row."""

from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.l00 import scoreboard as earlier
from rag_lessons.l00.baseline import paragraphs
from rag_lessons.l00.scoreboard import Row, row
from rag_lessons.l01.bm25 import BM25


def rows(options: Options, questions: list[Question]) -> list[Row]:
    index = BM25(paragraphs(options.library.documents))
    return [*earlier.rows(options, questions), row("01 BM25", index.search, questions)]
