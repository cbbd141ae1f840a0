"""A recipe laid out over a task's seeds and folds, and the probabilities that its units give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brickbat.arrays import Floats, Integers, normalise
from brickbat.balance.losses import Loss
from brickbat.balance.rebalancing import check_balance
from brickbat.experiments.caveats import OPTIMISTIC
from brickbat.experiments.fold_rows import FoldRows, fold_rows, fold_seed, relabelled_extras
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.task import Task
from brickbat.experiments.units import Unit, member_identity
from brickbat.models.member import Examples, Lesson
from brickbat.models.spec import MemberSpec
from brickbat.models.trained import TrainedMember
from brickbat.storage import atomic, digest


@dataclass(frozen=True)
class MemberFolds:
    """One member's units for one seed."""

    spec: MemberSpec
    units: tuple[Unit, ...]

    def out_of_fold(self, folds: Integers) -> Floats:
        stacked = np.concatenate([unit.probabilities() for unit in self.units])
        return stacked[np.argsort(np.argsort(folds, kind="stable"))]

    def pooled(self) -> TrainedMember:
        return TrainedMember.pool(self.spec, [unit.folder for unit in self.units])

    def predict(self, texts: Sequence[str]) -> Floats:
        """The pooled model's probabilities, cached beside the first fold."""
        path = self.units[0].folder / f"{digest([[unit.key for unit in self.units], texts])}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path))
        probabilities = self.pooled().predict_proba(texts)
        with atomic(path) as draft:
            np.save(draft, probabilities)
        return probabilities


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
    rounds: tuple[Round, ...]
    notes: tuple[str, ...]
    #: What merging and balancing did, in rows per fold.
    counts: dict[str, float]

    def without_test(self) -> "CrossValidation":
        return replace(self, task=self.task.without_test())

    def units(self) -> list[Unit]:
        return [unit for round_ in self.rounds for member in round_.members for unit in member.units]


def lay_out(task: Task, recipe: Recipe) -> CrossValidation:
    """Check everything that can be checked, then build the units. Nothing is trained yet."""
    all_folds = [task.folds(recipe.folds, seed) for seed in recipe.seeds]
    extras = relabelled_extras(task, recipe)
    identities = [member_identity(spec, task.classes) for spec in recipe.members]
    check_balance(recipe.balance, recipe.resources, task.classes)
    rounds = []
    counts: Counter[str] = Counter()
    for seed, folds in zip(recipe.seeds, all_folds, strict=True):
        by_fold, sizes = [], []
        for fold, rows in enumerate(fold_rows(task, recipe, extras, folds, seed)):
            counts.update(rows.counts)
            sizes.append(rows.training.counts(task.classes))
            by_fold.append(fold_units(recipe, identities, rows, task.classes, seed, fold))
        members = tuple(MemberFolds(own[0].spec, own) for own in zip(*by_fold, strict=True))
        rounds.append(Round(seed, folds, normalise(np.maximum(sizes, 1.0)), members))
    per_fold = {what: rows / (recipe.folds * len(rounds)) for what, rows in counts.items()}
    notes = list(dict.fromkeys(note for extra in extras for note in extra.corpus.notes))
    notes += [
        f"{what}: {rows:,.1f} rows per fold.".replace(".0 rows", " rows") for what, rows in per_fold.items()
    ]
    notes += _caveats(recipe, recipe.balance.loss(sizes[-1]))
    return CrossValidation(task, recipe, tuple(rounds), tuple(notes), per_fold)


def fold_units(
    recipe: Recipe,
    identities: Sequence[Any],
    rows: FoldRows,
    classes: int,
    seed: int,
    fold: int,
    also: Sequence[str] = (),
) -> list[Unit]:
    """Each member's unit for one fold. It predicts the held-out rows, and then the texts in `also`."""
    examples, held_out = (
        Examples.labelled(it.texts, it.labels, classes) for it in (rows.training, rows.held_out)
    )
    lesson = Lesson(examples, recipe.balance.loss(rows.training.counts(classes)), fold_seed(seed, fold))
    return [
        Unit.of(
            f"{spec.name} (seed {seed}, fold {fold + 1})",
            spec,
            identity,
            _lesson_for(spec, lesson, held_out),
            (*held_out.texts, *also),
        )
        for spec, identity in zip(recipe.members, identities, strict=True)
    ]


def _lesson_for(spec: MemberSpec, lesson: Lesson, held_out: Examples) -> Lesson:
    """Without the parts of the loss that the member cannot use, so that its cached units still serve."""
    kind, loss = spec.implementation, lesson.loss
    if not kind.takes_class_weights:
        loss = replace(loss, class_weights=None)
    if not kind.takes_focal_loss:
        loss = replace(loss, gamma=0.0)
    return replace(lesson, loss=loss, validation=held_out if spec.settings.get("patience") else None)


def _caveats(recipe: Recipe, loss: Loss) -> Iterator[str]:
    for spec in recipe.members:
        if loss.class_weights and not spec.implementation.takes_class_weights:
            yield f"{spec.name} cannot use class weights, and trains without them."
        if loss.gamma and not spec.implementation.takes_focal_loss:
            yield f"{spec.name} cannot use the focal loss, and trains with cross-entropy."
        if spec.settings.get("patience"):
            yield f"{spec.name} stops on the held-out fold, so {OPTIMISTIC}."
