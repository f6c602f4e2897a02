"""An embedding that we really compute (latent semantic analysis), and search by its vectors."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rag_lessons.l00.measuring import Chunk
from rag_lessons.l01.bm25 import Scores, best_first
from rag_lessons.l01.terms import terms

Matrix = NDArray[np.float64]
Embed = Callable[[list[str]], Matrix]  # one row of length 1 for each text

DIMENSIONS = 200
_TINY = 1e-9


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1, so that a dot product is a cosine. A row of zeros stays so."""
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    scaled: Matrix = matrix / np.maximum(lengths, _TINY)
    return scaled


class LSA:
    """Learns from the texts which terms occur together. It knows no word that they do not use."""

    def __init__(self, texts: list[str], dimensions: int = DIMENSIONS) -> None:
        holders = Counter(term for text in texts for term in sorted(set(terms(text))))
        vocabulary = [term for term in holders if holders[term] > 1]  # one text alone shows no pattern
        self.column_of = {term: column for column, term in enumerate(vocabulary)}
        self.idf = np.log([(1 + len(texts)) / holders[term] for term in vocabulary])
        weights = unit_rows(self.term_weights(texts))
        # The SVD of a wide table, by way of the small square one that compares each text with each other.
        strengths, mixtures = np.linalg.eigh(weights @ weights.T)
        strongest = np.argsort(-strengths)[:dimensions]
        strongest = strongest[strengths[strongest] > _TINY]
        self.directions = weights.T @ mixtures[:, strongest] / np.sqrt(strengths[strongest])

    def term_weights(self, texts: list[str]) -> Matrix:
        """TF-IDF: a row for each text, and a column for each term."""
        weights = np.zeros((len(texts), len(self.column_of)))
        for row, text in enumerate(texts):
            for term, count in Counter(terms(text)).items():
                if term in self.column_of:
                    weights[row, self.column_of[term]] = 1 + np.log(count)
        weighted: Matrix = weights * self.idf
        return weighted

    def embed(self, texts: list[str]) -> Matrix:
        weights = self.term_weights(texts)
        used = weights.any(axis=0)  # a question has few terms, and the other columns add nothing
        return unit_rows(weights[:, used] @ self.directions[used])


class VectorSearch:
    """Exact search: the question is compared with every chunk."""

    def __init__(self, chunks: list[Chunk], embed: Embed) -> None:
        self.chunks = chunks
        self.embed = embed
        self.vectors = embed([chunk.with_heading for chunk in chunks])

    def scores(self, question: str) -> Scores:
        asked = self.embed([question])[0]
        if not asked.any():
            return {}
        cosines = self.vectors @ asked
        return dict(enumerate(cosines.tolist()))

    def search(self, question: str) -> list[Chunk]:
        return [self.chunks[at] for at in best_first(self.scores(question))]
