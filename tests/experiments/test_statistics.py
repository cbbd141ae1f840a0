import numpy as np
import pytest
from scipy import stats

from brickbat.ensemble.metrics import score
from brickbat.experiments.significance import Comparison, fold_pairs
from brickbat.experiments.statistics import bootstrap_f1, bootstrap_p, corrected_t, holm, interval, welch
from brickbat.experiments.systems import Outcome, System

A = np.array([0.80, 0.78, 0.83, 0.79, 0.81, 0.80, 0.82, 0.77, 0.80, 0.84])
B = np.array([0.78, 0.78, 0.80, 0.80, 0.77, 0.79, 0.80, 0.76, 0.77, 0.80])


def guesses(gold, accuracy, random):
    return np.where(random.random(len(gold)) < accuracy, gold, 1 - gold)


def test_the_corrected_t_is_scipy_s_paired_t_with_a_wider_variance():
    t = stats.ttest_rel(A, B).statistic * np.sqrt((1 / 10) / (1 / 10 + 1 / 4))
    assert corrected_t(A.reshape(2, 5), B.reshape(2, 5), 5) == pytest.approx(2 * stats.t.sf(t, 9))


def test_welch_equals_scipy_s():
    assert welch(A, B) == pytest.approx(stats.ttest_ind(A, B, equal_var=False).pvalue)


def test_identical_systems_do_not_differ():
    assert corrected_t(A, A, 5) == welch(np.ones(3), np.ones(3)) == bootstrap_p(np.zeros(100)) == 1


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_the_bootstrap_interval_equals_scipy_s():
    random = np.random.default_rng(0)
    gold = (random.random(400) < 0.3).astype(int)
    a, b = guesses(gold, 0.85, random), guesses(gold, 0.78, random)
    expected = stats.bootstrap(
        (gold, a, b),
        lambda gold, a, b: score(gold, a, 2).macro_f1 - score(gold, b, 2).macro_f1,
        paired=True,
        vectorized=False,
        method="percentile",
        rng=0,
    ).confidence_interval
    resampled = bootstrap_f1(gold, np.stack([a, b]), 2)
    assert interval(resampled[:, 0] - resampled[:, 1]) == pytest.approx(expected, abs=0.003)


def test_the_bootstrap_rarely_finds_a_difference_that_is_not_there_and_finds_one_that_is():
    random = np.random.default_rng(0)

    def share_significant(accuracy, trials):
        found = 0
        for _ in range(trials):
            gold = (random.random(860) < 0.28).astype(int)
            resampled = bootstrap_f1(
                gold, np.stack([guesses(gold, it, random) for it in (0.85, accuracy)]), 2, 600
            )
            found += bootstrap_p(resampled[:, 0] - resampled[:, 1]) < 0.05
        return found / trials

    assert 0.02 < share_significant(0.85, 1000) < 0.065
    assert share_significant(0.75, 50) > 0.9


def test_the_corrected_t_rarely_finds_a_difference_that_is_not_there():
    """Two real learners, equal by symmetry, on three seeds of five folds. The plain t-test fails this."""
    random = np.random.default_rng(0)
    corrected = plain = 0
    for _ in range(300):
        gold = np.arange(200) % 2
        features = gold[:, None] * 0.5 + random.normal(size=(2, 200, 4))
        scores = []
        for folds in (random.permutation(200) % 5 for _ in range(3)):
            for held_out in (folds == fold for fold in range(5)):
                centres = np.stack(
                    [features[:, ~held_out & (gold == it)].mean(axis=1) for it in (0, 1)], axis=1
                )
                nearest = ((features[:, held_out, None] - centres[:, None]) ** 2).sum(axis=-1).argmin(axis=-1)
                scores.append([score(gold[held_out], it, 2).macro_f1 for it in nearest])
        a, b = np.array(scores).T
        corrected += corrected_t(a, b, 5) < 0.05
        plain += stats.ttest_rel(a, b).pvalue < 0.05
    assert corrected / 300 < 0.065
    assert plain / 300 > 0.15


def test_bold_marks_the_best_and_those_not_significantly_worse():
    folds = {"best": A, "close": A - np.resize([0.02, -0.018], 10), "far": B - 0.2}
    systems = tuple(
        System(name, tuple(Outcome(0, None, None, tuple(own), None, {}) for own in scores.reshape(2, 5)))
        for name, scores in folds.items()
    )
    comparison = Comparison(systems, tuple(fold_pairs(systems)), {})
    assert (comparison.best(), comparison.bold()) == ("best", {"best", "close"})
