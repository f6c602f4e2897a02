"""Score a ranking whose chunks are useful in degrees. One answer to exercise.py."""

import math


def ndcg(returned: list[str], grades: dict[str, int], k: int) -> float:
    """Return nDCG@k, from 0 to 1, for the chunks that a search `returned`, the best first.

    `grades` says how useful each chunk is. One that it does not list has grade 0.
    The DCG of a ranking adds up grade / log2(rank + 1) over its first `k` places. Ranks start at 1.
    nDCG is that, divided by the DCG of the best ranking that could be made from all of `grades`.
    If nothing is useful, return 0.
    """
    found = [grades.get(chunk, 0) for chunk in returned]
    ideal = sorted(grades.values(), reverse=True)
    best = dcg(ideal[:k])
    if best == 0:
        return 0.0
    return dcg(found[:k]) / best


def dcg(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades, start=1))
