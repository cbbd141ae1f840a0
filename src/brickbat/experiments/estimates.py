"""Single scores and rates, each with its 95% interval."""

from dataclasses import dataclass
from math import hypot

import numpy as np
from scipy import stats

from brickbat.arrays import Integers
from brickbat.ensemble.metrics import score
from brickbat.ensemble.operating_points import Booleans
from brickbat.experiments.statistics import LEVEL, RESAMPLES, bootstrap_f1, interval

#: A resample's cost grows with the square of the classes, so beyond these a tenth as many are drawn.
_FEW_CLASSES = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    rows: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    def differs_from(self, other: "Estimate") -> bool:
        """Whether two estimates from separate rows lie further apart than both their errors explain."""
        return abs(self.value - other.value) > hypot(self.high - self.low, other.high - other.low) / 2


def macro_f1(gold: Integers, predictions: Integers, classes: int) -> Estimate:
    """By a bootstrap over the rows. Predictions are (rows), or (seeds, rows) for the seeds' mean."""
    by_seed = np.atleast_2d(predictions)
    resamples = RESAMPLES if classes <= _FEW_CLASSES else RESAMPLES // 10
    value = np.mean([score(gold, own, classes).macro_f1 for own in by_seed])
    resampled = bootstrap_f1(gold, by_seed, classes, resamples).mean(axis=1)
    return Estimate(float(value), *interval(resampled), len(gold))


def rate(outcomes: Booleans) -> Estimate | None:
    """The share that is true, with Wilson's interval. None where there are no rows."""
    if not (rows := len(outcomes)):
        return None
    hits = int(outcomes.sum())
    low, high = stats.binomtest(hits, rows).proportion_ci(1 - LEVEL, "wilson")
    return Estimate(hits / rows, float(low), float(high), rows)


def rate_text(share: Estimate | None) -> str:
    return "n/a" if share is None else f"{share.value:.1%} ({100 * share.low:.0f} to {100 * share.high:.0f})"


@dataclass(frozen=True)
class Retrieval:
    """How well one kind of post is picked out."""

    rows: int
    precision: Estimate | None
    recall: Estimate | None
    share_picked: float

    @classmethod
    def of(cls, wanted: Booleans, picked: Booleans) -> "Retrieval":
        return cls(int(wanted.sum()), rate(wanted[picked]), rate(picked[wanted]), float(picked.mean()))
