"""Fuse scores, by first putting them on one scale. One answer to exercise.py."""


def weighted_fusion(searches: list[dict[str, float]], weights: list[float]) -> dict[str, float]:
    """Return a fused score for every chunk that any search found.

    Each search gives {chunk: score}. Rescale each search's own scores so that its lowest becomes 0 and
    its highest 1. If they are all equal, they all become 1. Multiply them by that search's weight, and add up.
    A chunk that a search did not find gets nothing from it. A search may have found nothing.
    """
    fused: dict[str, float] = {}
    for scores, weight in zip(searches, weights, strict=True):
        for chunk, score in rescaled(scores).items():
            fused[chunk] = fused.get(chunk, 0) + weight * score
    return fused


def rescaled(scores: dict[str, float]) -> dict[str, float]:
    lowest = min(scores.values(), default=0)
    highest = max(scores.values(), default=0)
    if lowest == highest:
        return dict.fromkeys(scores, 1.0)
    return {chunk: (score - lowest) / (highest - lowest) for chunk, score in scores.items()}
