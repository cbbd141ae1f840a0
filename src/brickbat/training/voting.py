"""Choosing a vote out of fold: weights, threshold and calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from brickbat.arrays import Floats, Integers, normalise, softmax
from brickbat.corpora.label_sets import NO, UNKNOWN, YES
from brickbat.corpora.targets import Targets, sides
from brickbat.inference.vote import Calibration, Passages, Readings, Vote, worst_sentences
from brickbat.stats.estimates import score
from brickbat.stats.systems import Predictions

# Negative powers undo a remedy that overshot, such as a weighted loss.
_POWERS = np.arange(-20, 31) / 20
_SMOOTHING = 0.1


def tune_power(probabilities: Floats, priors: Floats, gold: Integers, only: int | None = None) -> float:
    """The power with the best macro-F1, or F1 of `only` one class.

    Smoothing keeps a few lucky rows from deciding.
    """
    scores = (score(gold, (probabilities / priors**it).argmax(axis=1), priors.shape[-1]) for it in _POWERS)
    f1 = [it.macro_f1 if only is None else it.per_class[only] for it in scores]
    nearness = normalise(np.exp(-0.5 * ((_POWERS[:, None] - _POWERS) / _SMOOTHING) ** 2))
    return float(_POWERS[np.argmax(nearness @ f1 - 1e-6 * np.abs(_POWERS))])


#: A smaller weight changes hardly a prediction, and would still cost its member's time at each one.
_SMALLEST_WEIGHT = 0.02


def learnt_weights(probabilities: Floats, gold: Integers) -> Floats:
    """The mixture with the least log loss at its best temperature.

    A mean of members that disagree is too timid. Without the temperature, the weights would go to the
    boldest members to make up for that, and not to those that add the most.
    """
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


#: The share of the abuse that is caught alone which must still be caught among harmless sentences.
_STILL_CAUGHT = 0.93
#: On easy data every margin is large, and says little of the abuse that is to come.
_LARGEST_DISCOUNT = 1.0


def calibrate(leaning: Floats, targets: Targets) -> Calibration:
    """Platt scaling for any number of classes: one sharpness, and a bias for each."""
    if not len(targets):
        return Calibration(1.0, (0.0,) * targets.classes)
    logs, sizes = np.log(leaning + 1e-12), targets.shares.sum(axis=0)
    # Each class gets one imagined mistake, so that a perfect score on few rows is no certainty.
    doubt = (targets.shares @ (1 / (sizes + 2)))[:, None]
    shares = targets.shares * (1 - doubt) + (1 - targets.shares) * doubt / (targets.classes - 1)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        probabilities = softmax(point[0] * logs + point[1:])
        error = (probabilities - shares) / len(logs)
        gradient = np.append((error * logs).sum(), error.sum(axis=0))
        return -(shares * np.log(probabilities + 1e-300)).sum() / len(logs), gradient

    bounds = [(0.05, 20), *[(-30, 30)] * targets.classes]
    found = minimize(loss_and_gradient, np.append(1, np.zeros(targets.classes)), jac=True, bounds=bounds).x
    return Calibration(float(found[0]), tuple(found[1:].tolist()))


def with_calibration(vote: Vote, leaning: Floats, targets: Targets) -> Vote:
    if targets.exclusive:
        return replace(vote, calibration=calibrate(leaning, targets))
    per_label = []
    for own, leans, shares in zip(vote.per_label, leaning.T, targets.shares.T, strict=True):
        known = ~np.isnan(shares)
        per_label.append(with_calibration(own, sides(leans[known]), Targets.soft(sides(shares[known]), True)))
    return replace(vote, per_label=tuple(per_label))


@dataclass(frozen=True)
class Rule:
    """How a vote is chosen. `priors` has a row for each text."""

    voting: str = "equal"
    #: None: the best one.
    power: float | None = None
    #: The classes that a text loses if one of its sentences does.
    harmless: tuple[int, ...] = ()
    #: Of several labels, those that a text gets if one of its sentences does.
    harmful: tuple[int, ...] = ()

    @classmethod
    def like(cls, vote: Vote) -> "Rule":
        """One that reads sentences as `vote` does."""
        return cls(
            harmless=vote.harmless, harmful=tuple(n for n, it in enumerate(vote.per_label) if it.harmless)
        )

    def passages(self, texts: Sequence[str]) -> Passages:
        return Passages.of(texts, bool(self.harmless or self.harmful))

    def weigh(self, probabilities: Floats, gold: Integers) -> Floats:
        """Several labels share their weights, which a rare one could not choose alone."""
        if gold.ndim == 2:
            probabilities, gold = sides(probabilities[:, gold != UNKNOWN]), gold[gold != UNKNOWN]
        return VOTING[self.voting](probabilities, gold)

    def choose(self, readings: Readings, priors: Floats, targets: Targets) -> Vote:
        gold = targets.numbers
        vote = Vote(tuple(self.weigh(readings.whole, gold).tolist()), self.power or 0.0)
        if targets.exclusive:
            vote = self._with_threshold(vote, readings, priors, gold)
        else:
            per_label = []
            for number, (own, own_priors) in enumerate(vote.by_label(readings, priors)):
                rule = replace(self, harmless=(NO,) * (number in self.harmful))
                known, alone = gold[:, number] != UNKNOWN, replace(vote, weights=(1.0,))
                per_label.append(
                    rule._with_threshold(alone, own.take(known), own_priors[known], gold[known, number], YES)
                )
            vote = replace(vote, per_label=tuple(per_label))
        return with_calibration(vote, vote.apply(readings, priors).leaning, Targets.of(gold, targets.classes))

    def _with_threshold(
        self, vote: Vote, readings: Readings, priors: Floats, gold: Integers, only: int | None = None
    ) -> Vote:
        # The threshold and the sentences' discount depend on each other, and settle in two rounds.
        for sentences in [False] + [True, True] * bool(self.harmless):
            if sentences:
                vote = _with_discount(replace(vote, harmless=self.harmless), readings, priors, gold)
            if self.power is None:
                vote = replace(vote, power=tune_power(vote.mixture(readings, priors), priors, gold, only))
        return vote

    def cross_fit(self, readings: Readings, priors: Floats, targets: Targets, folds: Integers) -> Predictions:
        """Each fold's predictions under a vote that was chosen on the other folds."""
        parts = []
        for own in (folds == fold for fold in np.unique(folds)):
            vote = self.choose(readings.take(~own), priors[~own], targets.take(~own))
            parts.append(vote.apply(readings.take(own), priors[own]))
        return Predictions.joined(parts).take(places(folds))


def _with_discount(vote: Vote, readings: Readings, priors: Floats, gold: Integers) -> Vote:
    """A sentence out of context misleads, so it gets the largest discount that lets little abuse hide."""
    whole, sentences = np.split(vote.margins(readings, priors), [len(readings)])
    caught = (whole > 0) & ~np.isin(gold, vote.harmless)
    rows, worst = worst_sentences(sentences, readings.owners)
    whole[rows] = sentences[worst]
    discount = np.quantile(whole[caught], 1 - _STILL_CAUGHT) if caught.any() else 0.0
    return replace(vote, discount=float(np.clip(discount, 0, _LARGEST_DISCOUNT)))


def places(folds: Integers) -> Integers:
    """Where each row lies once the folds are put one after another."""
    return np.argsort(np.argsort(folds, kind="stable"))
