"""A recipe's units over a task's seeds and folds, and the systems that they make once trained."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.cache import Cache
from brickbat.inference.predictor import TrainedMember
from brickbat.inference.vote import Readings
from brickbat.members.spec import ENSEMBLE, MemberSpec
from brickbat.notes import Note
from brickbat.progress import bar
from brickbat.stats.estimates import score
from brickbat.stats.systems import Outcome, System
from brickbat.training.layout import Layout
from brickbat.training.recipe import Recipe
from brickbat.training.task import Task
from brickbat.training.units import Unit
from brickbat.training.voting import places


@dataclass(frozen=True)
class MemberFolds:
    """One member's units for one seed."""

    spec: MemberSpec
    units: tuple[Unit, ...]

    def pooled(self) -> TrainedMember:
        return self.spec.pool([unit.folder for unit in self.units], self.units[0].lesson.examples)

    def predict(self, texts: Sequence[str]) -> Floats:
        key = [[unit.key for unit in self.units], texts]
        return Cache("predictions").array(key, lambda: self.pooled().predict_proba(texts))


@dataclass(frozen=True)
class Round:
    """One seed's cross-validation."""

    seed: int
    folds: Integers
    #: For each fold, the class shares of the rows that it really trains on.
    priors: Floats
    members: tuple[MemberFolds, ...]


@dataclass(frozen=True)
class CrossValidation:
    task: Task
    recipe: Recipe
    layout: Layout
    rounds: tuple[Round, ...]
    notes: tuple[Note, ...]
    #: What merging and balancing did, in rows per fold.
    counts: dict[str, float]

    def units(self) -> list[Unit]:
        return [unit for round_ in self.rounds for member in round_.members for unit in member.units]

    def out_of_fold(self, round_: Round, members: Sequence[MemberFolds]) -> Readings:
        passages = self.layout.passages
        stacked = np.stack([np.concatenate([unit.probabilities() for unit in it.units]) for it in members])
        return Readings(stacked[:, places(round_.folds[passages.rows])], passages.owners)

    def count_notes(self) -> list[Note]:
        return [
            Note(f"{what}: {rows:,.1f} rows per fold.".replace(".0 rows", " rows"))
            for what, rows in self.counts.items()
        ]


def lay_out(task: Task, recipe: Recipe) -> CrossValidation:
    """Nothing is trained yet."""
    layout, rounds, counts = Layout(task, recipe), [], Counter[str]()
    for seed in recipe.seeds:
        folds = list(layout.folds(numbers := task.folds(recipe.folds, seed), seed))
        members = (MemberFolds(own[0].spec, own) for own in zip(*(it.units for it in folds), strict=True))
        rounds.append(Round(seed, numbers, np.array([it.priors for it in folds]), tuple(members)))
        for fold in folds:
            counts.update(fold.counts)
    per_fold = {what: rows / (recipe.folds * len(rounds)) for what, rows in counts.items()}
    return CrossValidation(task, layout.recipe, layout, tuple(rounds), tuple(layout.notes), per_fold)


def vote_system(
    run: CrossValidation,
    name: str = ENSEMBLE,
    members: Sequence[str] | None = None,
    voting: str | None = None,
) -> System:
    """The vote of some or all of a finished run's members. It needs no training."""
    task, outcomes = run.task, []
    rule = replace(run.layout.rule, voting=voting or run.recipe.voting, power=run.recipe.balance.prior_power)
    for round_ in run.rounds:
        voters = [member for member in round_.members if members is None or member.spec.name in members]
        readings, priors = run.out_of_fold(round_, voters), round_.priors[round_.folds]
        vote = rule.choose(readings, priors, task.targets)
        out_of_fold = rule.cross_fit(readings, priors, task.targets, round_.folds)
        folds, chosen = (round_.folds == fold for fold in range(run.recipe.folds)), out_of_fold.chosen
        fold_f1 = tuple(score(task.gold[own], chosen[own], task.classes).macro_f1 for own in folds)
        scores, test = {"oof": score(task.gold, chosen, task.classes)}, None
        if task.test:
            passages = run.layout.rule.passages(task.test.texts)
            tested = Readings(
                np.stack([member.predict(passages.texts) for member in voters]), passages.owners
            )
            test = vote.apply(tested, round_.priors.mean(axis=0))
            if task.test_gold is not None:
                scores["test"] = score(task.test_gold, test.chosen, task.classes)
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
