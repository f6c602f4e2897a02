"""How much of a difference is luck?"""

import random
from dataclasses import dataclass
from statistics import fmean

RESAMPLES = 2000
_TAIL = 0.025  # cut from each end, which leaves 95%


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """What an interval of differences allows one to say."""
        if self.low > 0:
            return "better"
        if self.high < 0:
            return "worse"
        return "can't tell"

    def __str__(self) -> str:
        return f"{self.mean:+z.2f} ({self.low:+z.2f} to {self.high:+z.2f})"


def bootstrap(values: list[float]) -> Interval:
    """Draw as many values again, with replacement, many times over, and see how far the mean wanders."""
    dice = random.Random(0)
    means = sorted(fmean(dice.choices(values, k=len(values))) for _ in range(RESAMPLES))
    cut = int(_TAIL * RESAMPLES)
    return Interval(fmean(values), means[cut], means[-cut - 1])


def difference(before: list[float], after: list[float]) -> Interval:
    """Both lists score the same questions in the same order. Subtracting first cancels out how hard each one is."""
    return bootstrap([new - old for old, new in zip(before, after, strict=True)])


def apparent_and_real_gain(
    tuning: list[list[float]], fresh: list[list[float]], sample: list[int]
) -> tuple[float, float]:
    """Choose the setting that does best on a sample of questions. Return its gain there, and on fresh questions.

    Each inner list is one setting's scores, question by question. Gains are over the first setting.
    """
    on_the_sample = [fmean(scores[at] for at in sample) for scores in tuning]
    winner = on_the_sample.index(max(on_the_sample))
    apparent = on_the_sample[winner] - on_the_sample[0]
    real = fmean(fresh[winner]) - fmean(fresh[0])
    return apparent, real
