"""The whole system, from the parts of the earlier lessons. Any of them can be left out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache

from rag_lessons.kit.library import Document, Question
from rag_lessons.kit.options import Options
from rag_lessons.l00.measuring import Chunk, Search
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.chunking import by_structure, without_headings
from rag_lessons.l03.scoreboard import embedded
from rag_lessons.l04.fusion import hybrid
from rag_lessons.l04.pair_model import PairModel
from rag_lessons.l04.reranking import Judge, Reranker
from rag_lessons.l04.scoreboard import cross_encoder
from rag_lessons.l05.mock import rewriting_model
from rag_lessons.l05.rewriting import Rewriter
from rag_lessons.l07.answering import Answerer
from rag_lessons.l07.grading import calibrated, never_refusing

PARTS = ["headings", "keywords", "vectors", "reranking", "rewriting"]


@dataclass(frozen=True)
class Indexes:
    """What is slow to build, and so is built once for each way of cutting."""

    keywords: Search
    vectors: Search
    judge: Judge


def indexes_of(chunks: list[Chunk], training: list[Question], options: Options) -> Indexes:
    index = BM25(chunks)
    keywords = cache(index.search)
    vectors = cache(embedded(chunks, options).search)
    if options.local:
        return Indexes(keywords, vectors, cross_encoder)
    model = PairModel(index)
    model.train(hybrid(keywords, vectors), training)
    return Indexes(keywords, vectors, model.judge)


class System:
    def __init__(self, documents: Sequence[Document], training: list[Question], options: Options) -> None:
        self.training = training
        self.options = options
        self.chunks = by_structure(documents)
        self.indexes = indexes_of(self.chunks, training, options)

    def search(self, without: Collection[str] = ()) -> Callable[[str, str], list[Chunk]]:
        """Return the search for a question and the one before it, less some of PARTS."""
        indexes = self.indexes
        if "headings" in without:
            indexes = indexes_of(without_headings(self.chunks), self.training, self.options)
        searches = {"keywords": indexes.keywords, "vectors": indexes.vectors}
        search = hybrid(*(searches[name] for name in searches if name not in without))
        if "reranking" not in without:
            search = Reranker(search, indexes.judge).search
        if "rewriting" in without:
            return lambda question, earlier: search(question)
        return Rewriter(self.options.model(rewriting_model()), search).search

    def answerer(self) -> Answerer:
        reranker = Reranker(hybrid(self.indexes.keywords, self.indexes.vectors), self.indexes.judge)
        return calibrated(never_refusing(reranker, self.options), self.training)
