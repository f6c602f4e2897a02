"""The scoreboard, with this lesson's row."""

from functools import cache

from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.l00.scoreboard import Row, row
from rag_lessons.l01 import scoreboard as earlier
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.chunking import by_structure


@cache
def keyword_index(options: Options) -> BM25:
    return BM25(by_structure(options.library.documents))


def rows(options: Options, questions: list[Question]) -> list[Row]:
    return [*earlier.rows(options, questions), row("02 + headings", keyword_index(options).search, questions)]
