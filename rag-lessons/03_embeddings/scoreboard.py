"""The scoreboard, with this lesson's row."""

from functools import cache

from rag_lessons.kit import neural
from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l00.scoreboard import Row, row
from rag_lessons.l02 import scoreboard as earlier
from rag_lessons.l03.vectors import LSA, VectorSearch


def embedded(chunks: list[Chunk], options: Options) -> VectorSearch:
    if options.local:
        return VectorSearch(chunks, neural.embed)
    learned = LSA([chunk.with_heading for chunk in chunks])
    return VectorSearch(chunks, learned.embed)


@cache
def vector_index(options: Options) -> VectorSearch:
    return embedded(earlier.keyword_index(options).chunks, options)


def rows(options: Options, questions: list[Question]) -> list[Row]:
    name = "03 neural vectors" if options.local else "03 LSA vectors"
    return [*earlier.rows(options, questions), row(name, vector_index(options).search, questions)]
