"""Systems: a member, or a vote of members, with its predictions for every seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.ensemble.lineup import ENSEMBLE
from brickbat.ensemble.metrics import Scores, score
from brickbat.ensemble.voting import Vote, cross_fit
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.progress import bar


@dataclass(frozen=True)
class Outcome:
    """A system under one seed."""

    seed: int
    #: Chosen on all the out-of-fold rows. It serves the test set and the saved model.
    vote: Vote
    #: Cross-fitted: no row is scored by a vote that it helped to choose.
    out_of_fold: Floats
    fold_f1: tuple[float, ...]
    test: Floats | None
    #: By split: "oof", and "test" where the test set has labels.
    scores: dict[str, Scores]


@dataclass(frozen=True)
class System:
    name: str
    outcomes: tuple[Outcome, ...]

    def macro_f1(self, split: str) -> Floats:
        """One score for each seed."""
        return np.array([outcome.scores[split].macro_f1 for outcome in self.outcomes])

    def fold_f1(self) -> Floats:
        return np.array([outcome.fold_f1 for outcome in self.outcomes])

    def predictions(self, split: str) -> Integers:
        """Class numbers, as (seeds, rows)."""
        probabilities = np.array([it.out_of_fold if split == "oof" else it.test for it in self.outcomes])
        return np.asarray(probabilities.argmax(axis=-1))


def vote_system(
    run: CrossValidation,
    name: str = ENSEMBLE,
    members: Sequence[str] | None = None,
    voting: str | None = None,
) -> System:
    """The vote of some or all of a finished run's members. It needs no training."""
    task, power = run.task, run.recipe.balance.prior_power
    voting = voting or run.recipe.voting
    outcomes = []
    for round_ in run.rounds:
        voters = [member for member in round_.members if members is None or member.spec.name in members]
        probabilities = np.stack([member.out_of_fold(round_.folds) for member in voters])
        priors = round_.priors[round_.folds]
        vote = Vote.choose(probabilities, priors, task.gold, voting, power)
        out_of_fold = cross_fit(probabilities, priors, task.gold, round_.folds, voting, power)
        predicted = out_of_fold.argmax(axis=1)
        folds = (round_.folds == fold for fold in range(run.recipe.folds))
        fold_f1 = tuple(score(task.gold[own], predicted[own], task.classes).macro_f1 for own in folds)
        scores = {"oof": score(task.gold, predicted, task.classes)}
        test = None
        if task.test:
            tested = np.stack([member.predict(task.test.texts) for member in voters])
            test = vote.apply(tested, round_.priors.mean(axis=0))
            if task.test_gold is not None:
                scores["test"] = score(task.test_gold, test.argmax(axis=1), task.classes)
        outcomes.append(Outcome(round_.seed, vote, out_of_fold, fold_f1, test, scores))
    return System(name, tuple(outcomes))


def all_systems(run: CrossValidation) -> list[System]:
    """Each member alone, with its own threshold, and last their vote."""
    systems = []
    with bar("Scoring", sum(spec.implementation.cost for spec in run.recipe.members)) as advance:
        for spec in run.recipe.members:
            systems.append(vote_system(run, spec.name, [spec.name]))
            advance(spec.implementation.cost)
    return [*systems, vote_system(run)]
