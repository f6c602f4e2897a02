"""Score a ranking whose chunks are useful in degrees. Check it with `python run.py check rag/00`."""


def ndcg(returned: list[str], grades: dict[str, int], k: int) -> float:
    """Return nDCG@k, from 0 to 1, for the chunks that a search `returned`, the best first.

    `grades` says how useful each chunk is. One that it does not list has grade 0.
    The DCG of a ranking adds up grade / log2(rank + 1) over its first `k` places. Ranks start at 1.
    nDCG is that, divided by the DCG of the best ranking that could be made from all of `grades`.
    If nothing is useful, return 0.
    """
    raise NotImplementedError("write ndcg(): start with the DCG of a list of grades")
