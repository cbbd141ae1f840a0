"""Class by class: confusions, curves, and what a few choices of `--min-precision` catch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.corpora.targets import has, knows
from brickbat.inference.flagging import PRECISION, RECALL, SHARE, Flagging, OperatingPoint
from brickbat.stats.breakdown import LabelScores, label_cuts
from brickbat.stats.estimates import Retrieval
from brickbat.stats.systems import Predictions, System
from brickbat.training.task import Task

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
    if not task.targets.exclusive:
        return []
    first = ensemble.outcomes[0]
    found = [_confusion("Out of fold", task.labels, task.gold, first.out_of_fold)]
    if task.test_gold is not None and first.test is not None:
        found.append(_confusion("On the test set", task.labels, task.test_gold, first.test))
    return found


def _confusion(rows: str, labels: tuple[str, ...], gold: Integers, found: Predictions) -> Confusion:
    classes = len(labels)
    counts = np.bincount(gold * classes + found.chosen, minlength=classes**2)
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


def class_curves(task: Task, ensemble: System, scored: Mapping[str, LabelScores]) -> list[ClassCurves]:
    """Out of fold, the largest class first."""
    first, found = ensemble.outcomes[0], []
    for number, label in enumerate(task.labels):
        known = knows(task.gold, [number])
        scores, own = first.out_of_fold.probabilities[known, number], has(task.gold, [number])[known]
        cuts = label_cuts(task.gold, first.out_of_fold, number).gaining()
        recall, precision = cuts.hits / own.sum(), cuts.hits / cuts.flagged
        drawn = np.unique(np.searchsorted(recall, np.linspace(0, 1, _CURVE_POINTS)))
        found.append(
            ClassCurves(
                label,
                int(own.sum()),
                float(own.mean()),
                scored[label].f1,
                scored[label].average_precision or 0.0,
                [(0, precision[0]), *zip(recall[drawn].tolist(), precision[drawn].tolist(), strict=True)],
                _calibration(scores, own),
            )
        )
    return sorted(found, key=lambda it: -it.rows)


def _calibration(scores: Floats, own: Booleans) -> list[Point]:
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    totals = zip(np.bincount(bins), np.bincount(bins, scores), np.bincount(bins, own), strict=True)
    return [(said / rows, true / rows) for rows, said, true in totals if rows >= _FEWEST_IN_A_BIN]


_SHOWN = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_OTHERS = {RECALL: (0.8, 0.9, 0.95), SHARE: (0.01, 0.05, 0.1)}
_MOST_ROWS = 6
_MOST_TABLES = 8
_EXAMPLE_PRECISION = 0.9
_EXAMPLE_RECALL = 0.25


@dataclass(frozen=True)
class FlagTable:
    labels: tuple[str, ...]
    #: Each point, with what it delivers on the test set.
    rows: list[tuple[OperatingPoint, Retrieval | None]]
    #: The same for a few recalls and sizes of queue, by the option to give.
    others: dict[str, tuple[OperatingPoint, Retrieval | None]]

    def example(self) -> tuple[OperatingPoint, Retrieval | None]:
        """The strictest row that a moderator would still find useful."""
        for point, tested in reversed(self.rows):
            if point.target <= _EXAMPLE_PRECISION and point.recall >= _EXAMPLE_RECALL:
                return point, tested
        return self.rows[0]


def flag_tables(task: Task, ensemble: System, flagging: Flagging) -> list[FlagTable]:
    """The harmful labels together, then each of several alone, the largest first."""
    counts = task.corpus.counts()
    alone = sorted(flagging.harmful or task.labels, key=lambda label: -counts[label])
    groups = dict.fromkeys(filter(None, [flagging.harmful, *((label,) for label in alone)]))
    tables = []
    for labels in list(groups)[:_MOST_TABLES]:
        # Flagging every post already reaches the labels' share of the posts.
        columns, aims = list(map(task.labels.index, labels)), flagging.points[labels]
        known = knows(task.gold, columns)
        share = has(task.gold, columns)[known].sum() / max(known.sum(), 1)
        points = [it for it in aims[PRECISION] if it.target in _SHOWN and it.target > share]
        distinct = list({point.threshold: point for point in points}.values())[-_MOST_ROWS:]
        rows = [(point, _on_test(task, ensemble, flagging, point, labels)) for point in distinct]
        others = {
            f"--{aim} {it.target:g}": (it, _on_test(task, ensemble, flagging, it, labels))
            for aim, targets in _OTHERS.items()
            for it in aims[aim]
            if it.target in targets
        }
        tables.append(FlagTable(labels, rows, others))
    return tables


def _on_test(
    task: Task, ensemble: System, flagging: Flagging, point: OperatingPoint, labels: tuple[str, ...]
) -> Retrieval | None:
    found = ensemble.outcomes[0].test
    if task.test_gold is None or task.test_family is None or found is None:
        return None
    return flagging.flag(labels, point).measure(task.test_gold, found.probabilities, task.test_family)
