"""Measure a judge's agreement with the labels, beyond chance. One answer to exercise.py."""


def kappa(labels: list[str], verdicts: list[str]) -> float:
    """Return Cohen's kappa: (observed - chance) / (1 - chance).

    The lists are equally long and not empty, and may use any number of categories.
    `observed` is the share of places where they agree. `chance` adds up, over the categories,
    a category's share of the labels times its share of the verdicts.
    If chance is 1, both always say the same one thing, which shows no skill: return 0.
    """
    total = len(labels)
    agreeing = [label for label, verdict in zip(labels, verdicts, strict=True) if label == verdict]
    observed = len(agreeing) / total
    chance = 0.0
    for category in set(labels):
        chance += labels.count(category) / total * verdicts.count(category) / total
    if chance == 1:
        return 0.0
    return (observed - chance) / (1 - chance)
