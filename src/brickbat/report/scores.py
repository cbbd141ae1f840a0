"""The verdict, the systems' scores and the members' weights, with error bars."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from brickbat.stats.estimates import LEVEL, Estimate, Interval
from brickbat.stats.systems import Comparison, System
from brickbat.training.cross_validation import CrossValidation


@dataclass(frozen=True)
class Lead:
    """The ensemble's macro-F1 less a member's."""

    difference: float
    p: float
    significant: bool
    interval: Interval | None


@dataclass(frozen=True)
class Verdict:
    tested: bool
    score: Estimate
    #: The score of always answering with the largest training class.
    baseline: float
    #: Chosen out of fold. None where the ensemble has one member.
    best_member: str | None
    over_folds: Lead | None
    on_test: Lead | None

    @classmethod
    def of(cls, run: CrossValidation, comparison: Comparison) -> "Verdict":
        task, ensemble = run.task, comparison.systems[-1]
        if task.test_gold is None:
            estimate, baseline = task.estimate(ensemble), comparison.majority["oof"]
        else:
            mean, baseline = float(ensemble.macro_f1("test").mean()), comparison.majority["test"]
            estimate = Estimate(mean, *comparison.intervals[ensemble.name], len(task.test_gold))
        members = member_systems(run, comparison)
        best = max(members, key=lambda it: it.score).name if len(members) > 1 else None
        folds, test = (_lead(comparison, best, name) for name in ("corrected-t", "bootstrap"))
        return cls(task.test_gold is not None, estimate, baseline, best, folds, test)


def member_systems(run: CrossValidation, comparison: Comparison) -> list[System]:
    """A study's comparison holds other systems too."""
    names = {spec.name for spec in run.recipe.members}
    return [system for system in comparison.systems if system.name in names]


def _lead(comparison: Comparison, member: str | None, test: str) -> Lead | None:
    if not member or not (pair := comparison.pair(member, comparison.systems[-1].name, test)):
        return None
    # The ensemble comes last, so a pair holds the member's lead over it.
    interval = (0 - pair.interval[1], 0 - pair.interval[0]) if pair.interval else None
    return Lead(0 - pair.difference, pair.p_holm, pair.p_holm < LEVEL, interval)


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
    """The out-of-fold score with the folds' standard deviation, and the test score with its interval."""
    rows = {}
    for system in comparison.systems:
        mean, spread = system.score, system.fold_f1().std(ddof=1)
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
    probabilities = run.out_of_fold(first, first.members).whole
    others = (first.folds != fold for fold in range(folds))
    refitted = [run.layout.rule.weigh(probabilities[:, rows], run.task.gold[rows]) for rows in others]
    errors = stats.t.isf(LEVEL / 2, folds - 1) * np.sqrt((folds - 1) * np.var(refitted, axis=0))
    weights = zip(first.members, ensemble.outcomes[0].vote.weights, errors, strict=True)
    rows = {it.spec.name: [Bar(weight, weight - error, weight + error)] for it, weight, error in weights}
    return BarChart(rows, [0, 0.25, 0.5, 0.75, 1])
