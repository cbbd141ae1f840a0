"""Comparing systems: every pair under every test that applies, and the bold rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.experiments.statistics import (
    LEVEL,
    bootstrap_f1,
    bootstrap_p,
    corrected_t,
    holm,
    interval,
    welch,
)
from brickbat.experiments.systems import System
from brickbat.experiments.task import Task

Interval = tuple[float, float]


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    test: str
    p: float
    #: Holm's correction, over all the pairs of this test in the table.
    p_holm: float
    #: The macro-F1 of `a` less that of `b`, on what the test compares.
    difference: float
    interval: Interval | None = None


def _pairs(
    test: str,
    scores: Mapping[str, float],
    p: Mapping[tuple[str, str], float],
    intervals: Mapping[tuple[str, str], Interval] | None = None,
) -> list[Pair]:
    return [
        Pair(a, b, test, p[a, b], corrected, scores[a] - scores[b], (intervals or {}).get((a, b)))
        for (a, b), corrected in zip(p, holm(list(p.values())), strict=True)
    ]


def resample(gold: Integers, predictions: Mapping[str, Integers], classes: int) -> dict[str, Floats]:
    """Each system's bootstrapped macro-F1, averaged over its seeds. Predictions are (seeds, rows)."""
    scores = bootstrap_f1(gold, np.concatenate(list(predictions.values())), classes)
    return dict(
        zip(predictions, scores.reshape(len(scores), len(predictions), -1).mean(axis=2).T, strict=True)
    )


def bootstrap_pairs(scores: Mapping[str, float], resampled: Mapping[str, Floats]) -> list[Pair]:
    differences = {(a, b): resampled[a] - resampled[b] for a, b in combinations(scores, 2)}
    p = {pair: bootstrap_p(values) for pair, values in differences.items()}
    return _pairs("bootstrap", scores, p, {pair: interval(values) for pair, values in differences.items()})


def fold_pairs(systems: Sequence[System]) -> list[Pair]:
    folds = {system.name: system.fold_f1() for system in systems}
    p = {(a, b): corrected_t(folds[a], folds[b], folds[a].shape[1]) for a, b in combinations(folds, 2)}
    return _pairs("corrected-t", {name: float(scores.mean()) for name, scores in folds.items()}, p)


@dataclass(frozen=True)
class Comparison:
    systems: tuple[System, ...]
    pairs: tuple[Pair, ...]
    #: The 95% interval of each system's test score. Empty without a labelled test set.
    intervals: dict[str, Interval]

    def pair(self, a: str, b: str, test: str) -> Pair | None:
        return next((it for it in self.pairs if {it.a, it.b} == {a, b} and it.test == test), None)

    def best(self) -> str:
        """The best system by its folds' mean. The last one, which is the ensemble, wins a tie."""
        return max(reversed(self.systems), key=lambda system: system.fold_f1().mean()).name

    def bold(self) -> set[str]:
        """The best, and all that are not significantly worse."""
        verdicts = {
            system.name: self.pair(system.name, self.best(), "corrected-t") for system in self.systems
        }
        return {name for name, pair in verdicts.items() if pair is None or pair.p_holm >= LEVEL}


def compare_systems(task: Task, systems: Sequence[System]) -> Comparison:
    """The systems must share the task, the seeds and the number of folds, which gives them the same folds."""
    pairs = fold_pairs(systems)
    by_seed = {
        system.name: system.macro_f1("oof" if task.test_gold is None else "test") for system in systems
    }
    means = {name: float(scores.mean()) for name, scores in by_seed.items()}
    if len(systems[0].outcomes) > 1:
        pairs += _pairs(
            "welch", means, {(a, b): welch(by_seed[a], by_seed[b]) for a, b in combinations(means, 2)}
        )
    intervals = {}
    if task.test_gold is not None:
        resampled = resample(
            task.test_gold, {it.name: it.predictions("test") for it in systems}, task.classes
        )
        intervals = {name: interval(scores) for name, scores in resampled.items()}
        pairs += bootstrap_pairs(means, resampled)
    return Comparison(tuple(systems), tuple(pairs), intervals)
