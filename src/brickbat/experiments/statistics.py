"""The significance tests, as pure functions on arrays."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, stats

from brickbat.arrays import Floats, Integers
from brickbat.ensemble.metrics import f1_from_counts

LEVEL = 0.05
RESAMPLES = 10_000
_NUMBERS_AT_ONCE = 4_000_000


def _two_tailed(difference: float, variance: float, freedom: float) -> float:
    if variance < 1e-24:
        return 1.0 if abs(difference) < 1e-12 else 0.0
    return float(2 * stats.t.sf(abs(difference) / np.sqrt(variance), freedom))


def corrected_t(a: Floats, b: Floats, folds: int) -> float:
    """The paired t-test over fold scores, with Nadeau and Bengio's correction for shared training rows."""
    differences = np.ravel(a) - np.ravel(b)
    variance = differences.var(ddof=1) * (1 / differences.size + 1 / (folds - 1))
    return _two_tailed(differences.mean(), variance, differences.size - 1)


def welch(a: Floats, b: Floats) -> float:
    if np.ptp(a) == np.ptp(b) == 0:
        return _two_tailed(a[0] - b[0], 0, 0)
    described = (value for scores in (a, b) for value in (scores.mean(), scores.std(ddof=1), len(scores)))
    return float(stats.ttest_ind_from_stats(*described, equal_var=False).pvalue)


def bootstrap_f1(gold: Integers, predictions: Integers, classes: int, resamples: int = RESAMPLES) -> Floats:
    """Macro-F1 as (resamples, systems). All systems are scored on the same resampled rows.

    Rows that agree in every label are interchangeable, so it draws how often each such pattern occurs.
    """
    patterns, counts = np.unique(np.vstack([gold, predictions]), axis=1, return_counts=True)
    truth, *guesses = (sparse.eye_array(classes, format="csr")[labels] for labels in patterns)
    random = np.random.default_rng(0)
    step = max(1, _NUMBERS_AT_ONCE // max(len(counts), classes))
    parts = []
    for start in range(0, resamples, step):
        drawn = random.multinomial(len(gold), counts / len(gold), min(step, resamples - start)).astype(float)
        support = drawn @ truth
        parts.append(
            [f1_from_counts(drawn @ (truth * guess), support, drawn @ guess)[1] for guess in guesses]
        )
    return np.concatenate(parts, axis=1).T


def interval(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def bootstrap_p(differences: Floats) -> float:
    """Twice the share of resamples on the rarer side of zero."""
    rarer = min((differences <= 1e-12).sum(), (differences >= -1e-12).sum())
    return float(min(1, 2 * (rarer + 1) / (len(differences) + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    from statsmodels.stats.multitest import multipletests

    return (
        [float(p) for p in multipletests(p_values, method="holm")[1]] if len(p_values) > 1 else list(p_values)
    )
