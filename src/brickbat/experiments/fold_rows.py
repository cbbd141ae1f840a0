"""What each fold trains on: its own rows, the extra corpora, and the remedies' work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Integers
from brickbat.balance.rebalancing import rebalance
from brickbat.balance.rows import Rows
from brickbat.data_sources.label_maps import map_labels
from brickbat.data_sources.merging import Extra
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.task import Task


@dataclass(frozen=True)
class FoldRows:
    training: Rows
    held_out: Rows
    #: What merging and balancing did, in words, with the number of rows.
    counts: dict[str, int]


def relabelled_extras(task: Task, recipe: Recipe) -> list[Extra]:
    counts = task.corpus.counts()
    minorities = [label for label, count in counts.items() if count < max(counts.values())]
    only = minorities if "external" in recipe.balance else None
    return [
        Extra.of(map_labels(it, task.corpus, recipe.label_map, only=only), task.labels) for it in recipe.extra
    ]


def fold_rows(
    task: Task, recipe: Recipe, extras: Sequence[Extra], folds: Integers, seed: int
) -> Iterator[FoldRows]:
    everything = Rows(task.corpus.texts, tuple(task.gold.tolist()))
    filling = "external" in recipe.balance
    extra_folds = [extra.split(recipe.folds, seed) for extra in extras]
    for fold in range(recipe.folds):
        held_out = np.flatnonzero(folds == fold).tolist()
        forbidden = task.test_keys | {task.keys[row] for row in held_out}
        counts: Counter[str] = Counter()
        outside = Rows((), ())
        for extra, own_folds in zip(extras, extra_folds, strict=True):
            offered = np.flatnonzero(filling | (own_folds != fold))
            usable = extra.without_leaks(offered, forbidden)
            outside = _joined(outside, Rows(extra.corpus.texts, tuple(extra.labels.tolist())).take(usable))
            counts[f"{extra.corpus.name}: {'offered' if filling else 'added'}"] += len(usable)
            counts[f"{extra.corpus.name}: removed as leaks"] += len(offered) - len(usable)
        own = everything.take(np.flatnonzero(folds != fold).tolist())
        training, remedies = rebalance(
            own if filling else _joined(own, outside),
            recipe.balance,
            recipe.resources,
            classes=task.classes,
            seed=fold_seed(seed, fold),
            external=outside if filling else None,
            forbidden=forbidden,
        )
        yield FoldRows(training, everything.take(held_out), {**counts, **remedies})


def fold_seed(seed: int, fold: int) -> int:
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)


def _joined(first: Rows, second: Rows) -> Rows:
    return Rows(first.texts + second.texts, first.labels + second.labels)
