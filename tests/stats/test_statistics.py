import numpy as np
import pytest
from scipy import stats

from brickbat.stats.estimates import Estimate, macro_f1, rate, resample, score
from brickbat.stats.significance import corrected_t, holm, sample_pairs, standings, welch

A = np.array([0.80, 0.78, 0.83, 0.79, 0.81, 0.80, 0.82, 0.77, 0.80, 0.84])
B = np.array([0.78, 0.78, 0.80, 0.80, 0.77, 0.79, 0.80, 0.76, 0.77, 0.80])


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr("brickbat.stats.estimates._RESAMPLES", 2000)


def difference(gold, a, b):
    found = resample(gold.astype(int), {"a": a.astype(int), "b": b.astype(int)}, 2)
    return found["a"].less(found["b"])


def guesses(gold, accuracy, random):
    return np.where(random.random(len(gold)) < accuracy, gold, 1 - gold)


def test_the_corrected_t_is_scipy_s_paired_t_with_a_wider_variance():
    t = stats.ttest_rel(A, B).statistic * np.sqrt((1 / 10) / (1 / 10 + 1 / 4))
    assert corrected_t(A.reshape(2, 5), B.reshape(2, 5)) == pytest.approx(2 * stats.t.sf(t, 9))


def test_welch_equals_scipy_s():
    assert welch(A, B) == pytest.approx(stats.ttest_ind(A, B, equal_var=False).pvalue)


def test_identical_systems_do_not_differ():
    assert (
        corrected_t(A, A) == welch(np.ones(3), np.ones(3)) == difference(A > 0.8, A > 0.79, A > 0.79).p() == 1
    )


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
    assert difference(gold, a, b).interval() == pytest.approx(expected, abs=0.006)


def test_the_bootstrap_rarely_finds_a_difference_that_is_not_there_and_finds_one_that_is():
    random = np.random.default_rng(0)

    def share_significant(accuracy, trials):
        found = 0
        for _ in range(trials):
            gold = (random.random(860) < 0.28).astype(int)
            found += difference(gold, *(guesses(gold, it, random) for it in (0.85, accuracy))).p() < 0.05
        return found / trials

    assert 0.01 < share_significant(0.85, 400) < 0.065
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
        corrected += corrected_t(a.reshape(3, 5), b.reshape(3, 5)) < 0.05
        plain += stats.ttest_rel(a, b).pvalue < 0.05
    assert corrected / 300 < 0.065
    assert plain / 300 > 0.15


def test_bold_marks_the_best_and_those_not_significantly_worse():
    folds = {"best": A, "close": A - np.resize([0.02, -0.018], 10), "far": B - 0.2}
    pairs = sample_pairs("corrected-t", {name: own.reshape(2, 5) for name, own in folds.items()})
    found = standings({name: own.mean() for name, own in folds.items()}, pairs)
    assert [(it.p is None, it.bold) for it in found.values()] == [(True, True), (False, True), (False, False)]


def test_two_correct_rows_prove_little():
    estimate = macro_f1(np.array([0, 1]), np.array([0, 1]), 2)
    assert (estimate.value, estimate.high, estimate.low < 0.3) == (1, 1, True)


@pytest.mark.parametrize("wins", [3, 5, 8])
def test_a_few_wins_are_judged_as_by_the_sign_test(wins):
    gold = np.arange(200) % 2
    worse = np.where((np.arange(200) < 2 * wins) & (gold == 0), 1, gold)
    assert difference(gold, gold, worse).p() == pytest.approx(2 * 0.5**wins, rel=0.3)


@pytest.mark.parametrize(("rows", "copies"), [(2, 1), (10, 1), (40, 1), (300, 1), (30, 10)])
def test_intervals_hold_and_drift_is_rarely_invented_at_any_size(rows, copies):
    random = np.random.default_rng(0)
    gold = (random.random(20_000) < 0.3).astype(int)
    said = guesses(gold, 0.88, random)
    true, held, drifts, rates = macro_f1(gold, said, 2), [], [], []
    for _ in range(150):
        chosen, family = random.integers(20_000, size=rows).repeat(copies), np.arange(rows).repeat(copies)
        found = macro_f1(gold[chosen], said[chosen], 2, family)
        accuracy = rate(gold[chosen] == said[chosen], chosen >= 0, family)
        held.append(found.low <= true.value <= found.high)
        drifts.append(found.differs_from(true))
        rates.append(accuracy.low <= 0.88 <= accuracy.high)
    # 150 trials measure a rate of 5% to within 3.5 points.
    assert min(np.mean(held), np.mean(rates), 1 - np.mean(drifts)) >= 0.915


def test_a_rate_s_interval_is_wilson_s():
    found = rate(np.arange(50) < 12, np.ones(50, bool), np.arange(50))
    assert (found.low, found.high) == pytest.approx(stats.binomtest(12, 50).proportion_ci(method="wilson"))


@pytest.mark.parametrize("said", [[0, 0], [1, 1], [0, 1]])
def test_two_rows_with_a_mistake_or_none_show_no_drift(said):
    assert not macro_f1(np.array([0, 1]), np.array(said), 2).differs_from(Estimate(0.78, 0.77, 0.79, 10_000))
