"""For moderators: what a few choices of `--min-precision` catch, and how much they flag."""

from dataclasses import dataclass

import numpy as np

from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.operating_points import OperatingPoint
from brickbat.experiments.estimates import Retrieval
from brickbat.experiments.systems import System
from brickbat.experiments.task import Task

_SHOWN = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MOST_ROWS = 6
_MOST_TABLES = 8
_EXAMPLE_PRECISION = 0.9
_EXAMPLE_RECALL = 0.25


@dataclass(frozen=True)
class FlagTable:
    labels: tuple[str, ...]
    #: Each point, with what it delivers on the test set.
    rows: list[tuple[OperatingPoint, Retrieval | None]]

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
        share = sum(counts[label] for label in labels) / len(task.corpus)
        points = [it for it in flagging.points[labels] if it.target in _SHOWN and it.target > share]
        distinct = list({point.threshold: point for point in points}.values())[-_MOST_ROWS:]
        rows = [(point, _on_test(task, ensemble, flagging, point, labels)) for point in distinct]
        tables.append(FlagTable(labels, rows))
    return tables


def _on_test(
    task: Task, ensemble: System, flagging: Flagging, point: OperatingPoint, labels: tuple[str, ...]
) -> Retrieval | None:
    probabilities = ensemble.outcomes[0].test
    if task.test_gold is None or probabilities is None:
        return None
    flag = flagging.at(point.target, labels)
    return Retrieval.of(np.isin(task.test_gold, flag.columns), flag.apply(probabilities))
