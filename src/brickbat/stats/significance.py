"""Comparing systems: the tests, every pair under each, and the one bold rule."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from brickbat.arrays import Floats
from brickbat.stats.estimates import LEVEL, Interval, Resampled


def _two_tailed(difference: float, variance: float, freedom: float) -> float:
    if variance < 1e-24:
        return 1.0 if abs(difference) < 1e-12 else 0.0
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(difference) / np.sqrt(variance)))


def corrected_t(a: Floats, b: Floats) -> float:
    """The paired t-test over (seeds, folds) scores, with Nadeau and Bengio's correction."""
    differences = np.ravel(a) - np.ravel(b)
    variance = differences.var(ddof=1) * (1 / differences.size + 1 / (a.shape[-1] - 1))
    return _two_tailed(differences.mean(), variance, differences.size - 1)


def welch(a: Floats, b: Floats) -> float:
    first, second = (scores.var(ddof=1) / len(scores) for scores in (a, b))
    freedom = (first + second) ** 2 / (first**2 / (len(a) - 1) + second**2 / (len(b) - 1) + 1e-300)
    return _two_tailed(a.mean() - b.mean(), first + second, freedom)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, corrected.clip(max=1)[np.argsort(order)]))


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


Test = Callable[[Floats, Floats], float]
_TESTS: dict[str, Test] = {"corrected-t": corrected_t, "welch": welch}


def _corrected(pairs: list[Pair]) -> list[Pair]:
    return [replace(it, p_holm=p) for it, p in zip(pairs, holm([it.p for it in pairs]), strict=True)]


def sample_pairs(test: str, scores: Mapping[str, Floats]) -> list[Pair]:
    """Every pair under a test of the folds' or the seeds' scores."""
    pairs = combinations(scores.items(), 2)
    return _corrected(
        [Pair(a, b, test, _TESTS[test](x, y), 1, float(x.mean() - y.mean())) for (a, x), (b, y) in pairs]
    )


def bootstrap_pairs(resampled: Mapping[str, Resampled]) -> list[Pair]:
    differences = {(a, b): resampled[a].less(resampled[b]) for a, b in combinations(resampled, 2)}
    return _corrected(
        [Pair(a, b, "bootstrap", it.p(), 1, it.value, it.interval()) for (a, b), it in differences.items()]
    )


class Standing(NamedTuple):
    #: Against the best, after Holm's correction over all the table's pairs. None for the best itself.
    p: float | None

    @property
    def bold(self) -> bool:
        """The best, and all that are not significantly worse."""
        return self.p is None or self.p >= LEVEL


def standings(scores: Mapping[str, float], pairs: Iterable[Pair]) -> dict[str, Standing]:
    """The last system, which in a run is the ensemble, wins a tie."""
    best = max(reversed(list(scores)), key=scores.__getitem__)
    against = {it.a if it.b == best else it.b: it.p_holm for it in pairs if best in (it.a, it.b)}
    return {name: Standing(against.get(name)) for name in scores}


def against(reference: str, scores: Mapping[str, Floats], test: Test = welch) -> dict[str, float]:
    """The p-value of each other entry against `reference`, after Holm's correction."""
    others = [name for name in scores if name != reference]
    return dict(zip(others, holm([test(scores[name], scores[reference]) for name in others]), strict=True))
