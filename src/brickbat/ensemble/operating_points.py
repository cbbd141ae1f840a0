"""Thresholds that reach a wanted precision, and what they deliver. Pure functions on arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats, Integers

Booleans = NDArray[np.bool_]

_TARGETS = np.arange(1, 101) / 100
#: The precision of fewer flagged rows is luck.
_FEWEST_FLAGGED = 10


class OperatingPoint(NamedTuple):
    target: float
    threshold: float
    #: These three are cross-fitted: each fold is flagged by the threshold that the other folds chose.
    precision: float
    recall: float
    share_flagged: float


@dataclass(frozen=True)
class Cuts:
    """The places worth cutting a ranking at: each catches more than the one above it."""

    thresholds: Floats
    hits: Integers
    flagged: Integers

    @classmethod
    def of(cls, scores: Floats, positive: Booleans) -> "Cuts":
        order = np.argsort(-scores, kind="stable")
        ranked = np.append(scores[order], 0)
        last_of_tie = np.flatnonzero(np.diff(ranked[:-1], append=-1))
        hits = np.cumsum(positive[order], dtype=np.int64)[last_of_tie]
        gains = np.diff(hits, prepend=0) > 0
        last = last_of_tie[gains]
        return cls((ranked[last] + ranked[last + 1]) / 2, hits[gains], last + 1)

    def reaching(self, targets: Floats) -> Floats:
        """For each target, the threshold of most recall at that precision. Infinite where there is none."""
        precision = np.where(self.flagged >= _FEWEST_FLAGGED, self.hits / self.flagged, 0)
        best_from_below = np.maximum.accumulate(precision[::-1])
        return np.append(self.thresholds[::-1], np.inf)[np.searchsorted(best_from_below, targets)]


def operating_points(scores: Floats, positive: Booleans, folds: Integers) -> list[OperatingPoint]:
    """A point for each whole percent of precision that the held-out `scores` can reach."""
    # Sorted once, every subset below is sorted too.
    order = np.argsort(-scores, kind="stable")
    scores, positive, folds = scores[order], positive[order], folds[order]
    hits, flagged = np.zeros((2, len(_TARGETS)))
    for fold in np.unique(folds):
        own = folds == fold
        thresholds = Cuts.of(scores[~own], positive[~own]).reaching(_TARGETS)
        above = np.searchsorted(-scores[own], -thresholds, side="right")
        flagged += above
        hits += np.append(0, np.cumsum(positive[own]))[above]
    thresholds = Cuts.of(scores, positive).reaching(_TARGETS)
    delivered = np.round([hits / flagged.clip(1), hits / max(positive.sum(), 1), flagged / len(scores)], 4)
    table = np.vstack([_TARGETS, thresholds, delivered]).T
    return [
        OperatingPoint(*row) for row in table[np.isfinite(thresholds) & (flagged >= _FEWEST_FLAGGED)].tolist()
    ]
