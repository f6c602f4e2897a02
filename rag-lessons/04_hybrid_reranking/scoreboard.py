"""The scoreboard, with this lesson's rows."""

from functools import cache

from rag_lessons.kit import neural
from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.l00.measuring import Chunk, Search
from rag_lessons.l00.scoreboard import Row, row
from rag_lessons.l02.scoreboard import keyword_index
from rag_lessons.l03 import scoreboard as earlier
from rag_lessons.l04.fusion import hybrid
from rag_lessons.l04.pair_model import PairModel
from rag_lessons.l04.reranking import Judge, Reranker


@cache
def first_stage(options: Options) -> Search:
    return cache(hybrid(keyword_index(options).search, earlier.vector_index(options).search))


@cache
def pair_model(options: Options) -> PairModel:
    model = PairModel(keyword_index(options))
    model.train(first_stage(options), options.library.training)
    return model


def cross_encoder(question: str, chunks: list[Chunk]) -> list[float]:
    return neural.relevance(question, [chunk.with_heading for chunk in chunks])


def judge(options: Options) -> Judge:
    return cross_encoder if options.local else pair_model(options).judge


def reranker(options: Options) -> Reranker:
    return Reranker(first_stage(options), judge(options))


def rows(options: Options, questions: list[Question]) -> list[Row]:
    name = "04 + cross-encoder" if options.local else "04 + pair model"
    fused = row("04 hybrid", first_stage(options), questions)
    return [*earlier.rows(options, questions), fused, row(name, reranker(options).search, questions)]
