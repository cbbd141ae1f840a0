"""Class by class: the confusion matrix, and the precision-recall and calibration curves."""

from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.ensemble.operating_points import Booleans, Cuts
from brickbat.experiments.systems import System
from brickbat.experiments.task import Task

Point = tuple[float, float]

_LARGEST_MATRIX = 12
_LISTED_CONFUSIONS = 15
_CURVE_POINTS = 60
_BINS = 10
_FEWEST_IN_A_BIN = 5


@dataclass(frozen=True)
class Confusion:
    rows: str
    #: By label, then by prediction. Empty where there are too many classes to read it.
    matrix: list[list[int]]
    #: The label, the prediction and the count.
    commonest: list[tuple[str, str, int]]


def confusions(task: Task, ensemble: System) -> list[Confusion]:
    first = ensemble.outcomes[0]
    found = [_confusion("Out of fold", task.labels, task.gold, first.out_of_fold)]
    if task.test_gold is not None and first.test is not None:
        found.append(_confusion("On the test set", task.labels, task.test_gold, first.test))
    return found


def _confusion(rows: str, labels: tuple[str, ...], gold: Integers, probabilities: Floats) -> Confusion:
    classes = len(labels)
    counts = np.bincount(gold * classes + probabilities.argmax(axis=1), minlength=classes**2)
    matrix = counts.reshape(classes, classes).tolist() if classes <= _LARGEST_MATRIX else []
    counts[:: classes + 1] = 0
    worst = np.argsort(-counts, kind="stable")[:_LISTED_CONFUSIONS].tolist()
    commonest = [(labels[at // classes], labels[at % classes], int(counts[at])) for at in worst if counts[at]]
    return Confusion(rows, matrix, commonest)


@dataclass(frozen=True)
class ClassCurves:
    label: str
    rows: int
    share: float
    f1: float
    average_precision: float
    #: Recall and precision.
    precision_recall: list[Point]
    #: The mean probability of a bin, and the share of its rows that have the label.
    calibration: list[Point]


def class_curves(task: Task, ensemble: System) -> list[ClassCurves]:
    """Out of fold, the largest class first."""
    first, found = ensemble.outcomes[0], []
    for number, label in enumerate(task.labels):
        scores, own = first.out_of_fold[:, number], task.gold == number
        cuts = Cuts.of(scores, own)
        recall, precision = cuts.hits / own.sum(), cuts.hits / cuts.flagged
        drawn = np.unique(np.searchsorted(recall, np.linspace(0, 1, _CURVE_POINTS)))
        found.append(
            ClassCurves(
                label,
                int(own.sum()),
                float(own.mean()),
                first.scores["oof"].per_class[number],
                float(np.diff(recall, prepend=0) @ precision),
                [(0, precision[0]), *zip(recall[drawn].tolist(), precision[drawn].tolist(), strict=True)],
                _calibration(scores, own),
            )
        )
    return sorted(found, key=lambda it: -it.rows)


def _calibration(scores: Floats, own: Booleans) -> list[Point]:
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    totals = zip(np.bincount(bins), np.bincount(bins, scores), np.bincount(bins, own), strict=True)
    return [(said / rows, true / rows) for rows, said, true in totals if rows >= _FEWEST_IN_A_BIN]
