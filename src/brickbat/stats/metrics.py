"""F1 scores, defined as scikit-learn defines them, but quick enough to call inside a search."""

from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Floats, Integers


def f1_from_counts(hits: Floats, gold: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Each class's F1 (last axis) and their mean over the classes that occur or are predicted."""
    per_class = 2 * hits / np.maximum(gold + predicted, 1e-30)
    return per_class, per_class.sum(axis=-1) / (gold + predicted > 0).sum(axis=-1)


@dataclass(frozen=True)
class Scores:
    macro_f1: float
    weighted_f1: float
    per_class: tuple[float, ...]


def score(gold: Integers, predicted: Integers, classes: int) -> Scores:
    hits, support, guessed = (
        np.bincount(labels, minlength=classes).astype(float)
        for labels in (gold[gold == predicted], gold, predicted)
    )
    per_class, macro = f1_from_counts(hits, support, guessed)
    return Scores(float(macro), float(per_class @ support / len(gold)), tuple(per_class.tolist()))
