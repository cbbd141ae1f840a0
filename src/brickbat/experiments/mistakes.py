"""The ensemble's out-of-fold mistakes, and those of them where the label is the likelier fault."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.data_sources.writing import write_table
from brickbat.experiments.systems import System
from brickbat.experiments.task import Task

#: From this probability for another class, with no member on its side, a label is in doubt.
DOUBTFUL_FROM = 0.8


class Mistake(NamedTuple):
    id: str
    label: str
    prediction: str
    confidence: float
    likely_wrong_label: bool
    text: str


def find_mistakes(task: Task, ensemble: System, members: Sequence[System]) -> list[Mistake]:
    """The first seed's, the most confident first."""
    probabilities = ensemble.outcomes[0].out_of_fold
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    doubtful = confidence >= DOUBTFUL_FROM
    for member in members:
        doubtful &= member.outcomes[0].out_of_fold.argmax(axis=1) != task.gold
    wrong, corpus = np.flatnonzero(predicted != task.gold), task.corpus
    return [
        Mistake(
            corpus.ids[row],
            corpus.labels[row],
            task.labels[predicted[row]],
            round(float(confidence[row]), 6),
            bool(doubtful[row]),
            corpus.texts[row],
        )
        for row in wrong[np.argsort(-confidence[wrong], kind="stable")].tolist()
    ]


def write_mistakes(folder: Path, mistakes: Sequence[Mistake], texts: bool) -> None:
    end = None if texts else Mistake._fields.index("text")
    write_table(folder / "mistakes.csv", Mistake._fields[:end], (it[:end] for it in mistakes))
