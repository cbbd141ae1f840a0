"""One fixed split in place of cross-validation, for studies of too many recipes to train on every fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.inference.vote import Passages, Readings
from brickbat.stats.estimates import score
from brickbat.training.fitting import Key
from brickbat.training.layout import Fold, Layout
from brickbat.training.recipe import Recipe
from brickbat.training.running import run_units
from brickbat.training.task import Task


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
    layouts = {key: Layout(task, recipe) for key, recipe in recipes.items()}
    plans = {}
    for key, layout in layouts.items():
        folds = task.folds(layout.recipe.folds, seed=0)
        tested = layout.test_passages
        seeds = [next(layout.folds(folds, seed, tested.texts)) for seed in layout.recipe.seeds]
        plans[key] = folds == 0, tested, seeds
    run_units(
        [unit for *_, seeds in plans.values() for fold in seeds for unit in fold.units], *recipes.values()
    )
    results = {}
    for key, (held_out, tested, seeds) in plans.items():
        scores, predictions = zip(*(_vote(layouts[key], held_out, tested, it) for it in seeds), strict=True)
        results[key] = HeldOut(np.array(scores), np.array(predictions))
    return results


def _vote(layout: Layout, held_out: Booleans, tested: Passages, fold: Fold) -> tuple[float, Integers]:
    targets = layout.task.targets.take(held_out)
    passages = layout.rule.passages(list(compress(layout.task.corpus.texts, held_out)))
    ours, theirs = np.split(
        np.stack([unit.probabilities() for unit in fold.units]), [len(passages.texts)], axis=1
    )
    validation = Readings(ours, passages.owners)
    vote = layout.rule.choose(validation, np.tile(fold.priors, (len(targets), 1)), targets)
    f1 = score(targets.numbers, vote.apply(validation, fold.priors).chosen, targets.classes).macro_f1
    return f1, vote.apply(Readings(theirs, tested.owners), fold.priors).chosen
