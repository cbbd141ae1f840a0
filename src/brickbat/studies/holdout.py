"""One fixed split in place of cross-validation, for studies of too many recipes to train on every fold."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Floats, Integers, normalise
from brickbat.balance.rebalancing import check_balance
from brickbat.ensemble.metrics import score
from brickbat.ensemble.voting import Vote
from brickbat.experiments.cross_validation import fold_units
from brickbat.experiments.fitting import Key
from brickbat.experiments.fold_rows import FoldRows, fold_rows, relabelled_extras
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.running import run_units
from brickbat.experiments.task import Task
from brickbat.experiments.units import Unit, member_identity

_Seed = tuple[FoldRows, list[Unit]]


@dataclass(frozen=True)
class HeldOut:
    """A recipe's vote under each of its seeds."""

    #: Macro-F1 on the validation rows. They also choose any weights and threshold, so it is for choosing.
    validation: Floats
    #: The test rows' class numbers, as (seeds, rows).
    predictions: Integers

    def macro_f1(self, gold: Integers) -> Floats:
        classes = max(gold.max(), self.predictions.max()) + 1
        return np.array([score(gold, own, classes).macro_f1 for own in self.predictions])


def hold_out(task: Task, recipes: Mapping[Key, Recipe]) -> dict[Key, HeldOut]:
    """Train on all folds but the first, which validates. Every seed has the same split."""
    plans = {key: _lay_out(task, recipe) for key, recipe in recipes.items()}
    run_units([unit for plan in plans.values() for _, units in plan for unit in units])
    results = {}
    for key, plan in plans.items():
        scores, predictions = zip(*(_vote(task, recipes[key], *seed) for seed in plan), strict=True)
        results[key] = HeldOut(np.array(scores), np.array(predictions))
    return results


def _lay_out(task: Task, recipe: Recipe) -> list[_Seed]:
    folds, extras = task.folds(recipe.folds, seed=0), relabelled_extras(task, recipe)
    identities = [member_identity(spec, task.classes) for spec in recipe.members]
    check_balance(recipe.balance, recipe.resources, task.classes)
    tested = task.test.texts if task.test else ()
    plan = []
    for seed in recipe.seeds:
        rows = next(fold_rows(task, recipe, extras, folds, seed))
        plan.append((rows, fold_units(recipe, identities, rows, task.classes, seed, 0, tested)))
    return plan


def _vote(task: Task, recipe: Recipe, rows: FoldRows, units: list[Unit]) -> tuple[float, Integers]:
    gold = np.array(rows.held_out.labels)
    probabilities = np.stack([unit.probabilities() for unit in units])
    priors = normalise(np.maximum(rows.training.counts(task.classes), 1.0))
    vote = Vote.choose(probabilities[:, : len(gold)], priors, gold, recipe.voting, recipe.balance.prior_power)
    predicted = vote.apply(probabilities, priors).argmax(axis=1)
    return score(gold, predicted[: len(gold)], task.classes).macro_f1, predicted[len(gold) :]
