"""Fuse scores, by first putting them on one scale. Check it with `python run.py check rag/04`."""


def weighted_fusion(searches: list[dict[str, float]], weights: list[float]) -> dict[str, float]:
    """Return a fused score for every chunk that any search found.

    Each search gives {chunk: score}. Rescale each search's own scores so that its lowest becomes 0 and
    its highest 1. If they are all equal, they all become 1. Multiply them by that search's weight, and add up.
    A chunk that a search did not find gets nothing from it. A search may have found nothing.
    """
    raise NotImplementedError("write weighted_fusion(): start by rescaling one search's scores")
