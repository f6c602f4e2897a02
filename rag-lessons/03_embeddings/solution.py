"""Keep near-copies from filling the prompt. One answer to exercise.py."""


def diverse(relevance: list[float], similarity: list[list[float]], k: int, penalty: float) -> list[int]:
    """Choose `k` chunks by maximal marginal relevance, and return their positions in the order chosen.

    `relevance[i]` is chunk i's cosine with the question, and `similarity[i][j]` its cosine with chunk j.
    Choose one at a time: the chunk with the highest relevance - penalty * redundancy. Its redundancy is its
    greatest similarity to any chunk chosen so far, and 0 for the first choice. Cosines can be negative.
    If there are fewer than `k` chunks, choose them all. There are no ties.
    """
    chosen: list[int] = []
    left = list(range(len(relevance)))

    def value(chunk: int) -> float:
        redundancy = max((similarity[chunk][other] for other in chosen), default=0)
        return relevance[chunk] - penalty * redundancy

    while left and len(chosen) < k:
        best = max(left, key=value)
        chosen.append(best)
        left.remove(best)
    return chosen
