import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics import f1_score

from brickbat.arrays import softmax
from brickbat.corpora.targets import Targets
from brickbat.inference.vote import Readings, Vote, adjust
from brickbat.stats.estimates import score
from brickbat.training.voting import Rule, calibrate, learnt_weights, score_weights, tune_power


def noisy(gold, strength, seed, classes=2):
    noise = np.random.default_rng(seed).normal(size=(len(gold), classes))
    return softmax(strength * (strength * np.eye(classes)[gold] + noise))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_scores_equal_scikit_learn_s(pairs):
    gold, predicted = np.array(pairs).T
    scores = score(gold, predicted, 4)
    assert scores.macro_f1 == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert scores.weighted_f1 == pytest.approx(f1_score(gold, predicted, average="weighted"))
    assert scores.per_class == pytest.approx(
        f1_score(gold, predicted, labels=range(4), average=None, zero_division=0)
    )


def test_threshold_moving_by_hand():
    # 0.8 / 0.9 = 8/9 and 0.2 / 0.1 = 18/9.
    np.testing.assert_allclose(adjust(np.array([[0.8, 0.2]]), np.array([0.9, 0.1]), 1), [[8 / 26, 18 / 26]])


def test_the_tuned_power_lifts_a_rare_class_and_undoes_an_overshoot():
    priors = np.array([0.9, 0.1])
    gold = (np.random.default_rng(0).random(5000) < 0.1).astype(int)
    balanced = noisy(gold, 1, 1)
    calibrated = adjust(balanced, priors, -1)
    power = tune_power(calibrated, priors, gold)
    before, after = (
        score(gold, it.argmax(axis=1), 2).macro_f1 for it in (calibrated, adjust(calibrated, priors, power))
    )
    assert 0.2 < power < 0.8
    assert after > before + 0.05
    assert tune_power(balanced, priors, gold) == pytest.approx(power - 1, abs=0.051)


def test_learnt_weights_minimise_the_log_loss_at_the_best_temperature():
    gold = np.arange(3000) % 3
    members = np.stack([noisy(gold, 1.5, 1, 3), noisy(gold, 1.1, 2, 3)])

    def loss(point):
        mixture = point[0] * members[0] + (1 - point[0]) * members[1]
        return -np.log(softmax(point[1] * np.log(mixture))[np.arange(3000), gold]).mean()

    best = minimize(loss, [0.5, 1], bounds=[(0, 1), (0.5, 2)], method="Nelder-Mead").x
    assert learnt_weights(members, gold)[0] == pytest.approx(best[0], abs=0.005)


def test_a_useless_member_gets_no_weight():
    gold = np.arange(3000) % 2
    members = np.stack([noisy(gold, 1.5, 1), noisy(gold, 1.5, 2), noisy(gold, 1.5, 3)[::-1]])
    assert learnt_weights(members, gold) == pytest.approx([0.5, 0.5, 0], abs=0.08)
    assert learnt_weights(members, gold)[2] == 0


def test_score_weights_by_hand():
    gold = np.array([0, 0, 1, 1])
    # Macro-F1 1 and 1/3.
    assert score_weights(np.eye(2)[[gold, [0, 0, 0, 0]]], gold) == pytest.approx([0.75, 0.25])


def test_a_vote_by_hand():
    members = np.array([[[0.9, 0.1]], [[0.2, 0.8]]])
    np.testing.assert_allclose(
        Vote((0.25, 0.75), 0).apply(Readings(members), np.array([0.7, 0.3])).probabilities, [[0.375, 0.625]]
    )


@pytest.mark.parametrize("voting", ["learnt", "score"])
def test_no_row_is_scored_by_a_vote_that_its_label_helped_to_choose(voting):
    gold = (np.arange(500) % 7 < 2).astype(int)
    folds = np.arange(500) % 5
    members = np.stack([noisy(gold, 1.2, seed) for seed in range(3)])
    priors = np.tile([0.7, 0.3], (500, 1))
    flipped = np.where(folds == 0, 1 - gold, gold)
    before, after = (
        Rule(voting).cross_fit(Readings(members), priors, Targets.of(labels, 2), folds).probabilities
        for labels in (gold, flipped)
    )
    np.testing.assert_array_equal(before[folds == 0], after[folds == 0])
    assert not np.array_equal(before[folds != 0], after[folds != 0])


@pytest.mark.parametrize(("classes", "distortion"), [(2, 0.5), (2, 3), (4, 2)])
def test_probabilities_are_calibrated_and_the_decisions_keep_their_threshold(classes, distortion):
    random = np.random.default_rng(0)
    true = softmax(1.5 * random.normal(size=(6000, classes)) - 2 * np.arange(classes) / (classes - 1))
    gold = (true.cumsum(axis=1) < random.random((6000, 1))).sum(axis=1)
    said, priors = (
        softmax(distortion * np.log(true) + np.arange(classes)),
        np.tile(true.mean(axis=0), (6000, 1)),
    )
    vote = Rule().choose(Readings(said[None]), priors, Targets.of(gold, classes))
    found = vote.apply(Readings(said[None]), priors)
    assert np.abs(found.probabilities - true).mean() < 0.015 < np.abs(found.leaning - true).mean()
    assert np.array_equal(found.chosen, adjust(said, priors, tune_power(said, priors, gold)).argmax(axis=1))


def test_a_perfect_score_on_few_rows_gives_no_certainty():
    calibration = calibrate(np.eye(2)[[0] * 5 + [1] * 5] * 0.8 + 0.1, Targets.of([0] * 5 + [1] * 5, 2))
    assert calibration.apply(np.array([[0.9, 0.1]]))[0, 0] == pytest.approx(6 / 7, abs=0.001)
