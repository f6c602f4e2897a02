"""An approximate index (IVF): group the vectors once, and search only the groups nearest to the question."""

import math
import random

import numpy as np

from rag_lessons.l01.bm25 import Scores, best_first
from rag_lessons.l03.vectors import Matrix, unit_rows

_ROUNDS = 10  # of k-means; the groups hardly move after that


def nearest_centres(vectors: Matrix, centres: Matrix) -> list[int]:
    cosines = np.round(vectors @ centres.T, 9)  # so that every machine settles a tie alike
    return [int(group) for group in cosines.argmax(axis=1)]


def k_means(vectors: Matrix, groups: int) -> Matrix:
    """Start from random vectors. Then repeat: give each vector to its nearest centre, and move each centre to its own."""
    centres = vectors[random.Random(0).sample(range(len(vectors)), groups)]
    for _ in range(_ROUNDS):
        sums = np.zeros_like(centres)
        for vector, group in zip(vectors, nearest_centres(vectors, centres), strict=True):
            sums[group] += vector
        centres = unit_rows(sums)
    return centres


class InvertedFile:
    def __init__(self, vectors: Matrix) -> None:
        self.vectors = vectors
        self.centres = k_means(vectors, groups=math.isqrt(len(vectors)))
        self.members: list[list[int]] = [[] for _ in self.centres]
        for at, group in enumerate(nearest_centres(vectors, self.centres)):
            self.members[group].append(at)

    def scores(self, asked: Matrix, probes: int) -> Scores:
        """Score the members of the `probes` nearest groups. All other vectors are never looked at."""
        nearest_groups = best_first(dict(enumerate(self.centres @ asked)))[:probes]
        candidates = [at for group in nearest_groups for at in self.members[group]]
        cosines = self.vectors[candidates] @ asked
        return dict(zip(candidates, cosines.tolist(), strict=True))
