"""The systems' scores and the members' weights, with error bars."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from brickbat.ensemble.voting import VOTING
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.experiments.significance import Comparison
from brickbat.experiments.statistics import LEVEL
from brickbat.experiments.systems import System

_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.25)


class Bar(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class BarChart:
    #: For each name, a bar for each series.
    rows: dict[str, list[Bar]]
    ticks: list[float]

    def place(self, value: float) -> str:
        return f"{np.interp(value, (self.ticks[0], self.ticks[-1]), (0, 100)):.1f}%"


def score_chart(comparison: Comparison) -> BarChart:
    """The folds' mean and standard deviation, and the test score with its interval."""
    rows = {}
    for system in comparison.systems:
        mean, spread = system.fold_f1().mean(), system.fold_f1().std(ddof=1)
        rows[system.name] = [Bar(mean, mean - spread, mean + spread)]
        if interval := comparison.intervals.get(system.name):
            rows[system.name].append(Bar(system.macro_f1("test").mean(), *interval))
    ends = np.clip(list(rows.values()), 0, 1)
    low, high = min(ends.min(), 0.99), max(ends.max(), 0.01)
    step = next(it for it in _STEPS if high - low <= 4 * it)
    first = np.floor(low / step)
    return BarChart(rows, (np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step).tolist())


def weight_bars(run: CrossValidation, ensemble: System) -> BarChart:
    """The saved model's weights, with 95% intervals by a jackknife over the folds."""
    first, folds = run.rounds[0], run.recipe.folds
    probabilities = np.stack([member.out_of_fold(first.folds) for member in first.members])
    others = (first.folds != fold for fold in range(folds))
    refitted = [VOTING[run.recipe.voting](probabilities[:, rows], run.task.gold[rows]) for rows in others]
    errors = stats.t.isf(LEVEL / 2, folds - 1) * np.sqrt((folds - 1) * np.var(refitted, axis=0))
    weights = zip(first.members, ensemble.outcomes[0].vote.weights, errors, strict=True)
    rows = {it.spec.name: [Bar(weight, weight - error, weight + error)] for it, weight, error in weights}
    return BarChart(rows, [0, 0.25, 0.5, 0.75, 1])
