"""Weighted soft voting. Probabilities come as an array of (members, rows, classes)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Floats, Integers, normalise, softmax
from brickbat.ensemble.metrics import score
from brickbat.ensemble.thresholds import adjust, tune_power

#: A smaller weight changes hardly a prediction, and would still cost its member's time at each one.
_SMALLEST_WEIGHT = 0.02


def learnt_weights(probabilities: Floats, gold: Integers) -> Floats:
    """The mixture with the least log loss at its best temperature.

    A mean of members that disagree is too timid. Without the temperature, the weights would go to the
    boldest members to make up for that, and not to those that add the most.
    """
    from scipy.optimize import minimize

    if len(probabilities) == 1:
        return np.ones(1)
    truth = np.eye(probabilities.shape[2])[gold]

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        weights, sharpness = softmax(point[:-1]), point[-1]
        mixture = np.tensordot(weights, probabilities, 1) + 1e-9
        sharpened = softmax(sharpness * np.log(mixture))
        error = (sharpened - truth) / len(gold)
        slopes = sharpness * np.tensordot(probabilities, error / mixture, 2)
        gradient = np.append(weights * (slopes - weights @ slopes), (error * np.log(mixture)).sum())
        return -np.log((sharpened * truth).sum(axis=1) + 1e-300).mean(), gradient

    start = np.append(np.zeros(len(probabilities)), 1)
    # On easy data any member is perfect once sharpened enough, so the sharpness is bounded.
    bounds = [*[(-10, 10)] * len(probabilities), (0.5, 2)]
    weights = softmax(minimize(loss_and_gradient, start, jac=True, bounds=bounds).x[:-1])
    return normalise(np.where(weights < min(_SMALLEST_WEIGHT, weights.max()), 0, weights))


def equal_weights(probabilities: Floats, gold: Integers) -> Floats:
    return normalise(np.ones(len(probabilities)))


def score_weights(probabilities: Floats, gold: Integers) -> Floats:
    """In proportion to each member's macro-F1, as in Ibrahim et al."""
    f1 = [score(gold, own.argmax(axis=1), own.shape[1]).macro_f1 for own in probabilities]
    return normalise(np.array(f1) + 1e-12)


VOTING: dict[str, Callable[[Floats, Integers], Floats]] = {
    "learnt": learnt_weights,
    "equal": equal_weights,
    "score": score_weights,
}


@dataclass(frozen=True)
class Vote:
    weights: tuple[float, ...]
    power: float

    @classmethod
    def choose(
        cls, probabilities: Floats, priors: Floats, gold: Integers, voting: str, power: float | None
    ) -> "Vote":
        """Weights by the rule `voting`, and the best power unless one is given."""
        weights = VOTING[voting](probabilities, gold)
        if power is None:
            power = tune_power(np.tensordot(weights, probabilities, 1), priors, gold)
        return cls(tuple(weights.tolist()), power)

    def apply(self, probabilities: Floats, priors: Floats) -> Floats:
        mixture = sum(weight * own for weight, own in zip(self.weights, probabilities, strict=True))
        return adjust(np.asarray(mixture), priors, self.power)


def cross_fit(
    probabilities: Floats, priors: Floats, gold: Integers, folds: Integers, voting: str, power: float | None
) -> Floats:
    """Each fold's probabilities under a vote that was chosen on the other folds. `priors` has a row each."""
    voted = np.empty(probabilities.shape[1:])
    for fold in np.unique(folds):
        own = folds == fold
        vote = Vote.choose(probabilities[:, ~own], priors[~own], gold[~own], voting, power)
        voted[own] = vote.apply(probabilities[:, own], priors[own])
    return voted
