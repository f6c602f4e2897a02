"""Measure a judge's agreement with the labels, beyond chance. Check it with `python run.py check rag/08`."""


def kappa(labels: list[str], verdicts: list[str]) -> float:
    """Return Cohen's kappa: (observed - chance) / (1 - chance).

    The lists are equally long and not empty, and may use any number of categories.
    `observed` is the share of places where they agree. `chance` adds up, over the categories,
    a category's share of the labels times its share of the verdicts.
    If chance is 1, both always say the same one thing, which shows no skill: return 0.
    """
    raise NotImplementedError("write kappa(): start with the share of places where the two agree")
