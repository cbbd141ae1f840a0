"""The ensemble's out-of-fold mistakes, and those of them where the label is the likelier fault."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.targets import Targets
from brickbat.stats.systems import System
from brickbat.tables.writing import write_table

#: From this probability for another class, with no member on its side, a label is in doubt.
DOUBTFUL_FROM = 0.8


class Mistake(NamedTuple):
    id: str
    label: str
    prediction: str
    confidence: float
    likely_wrong_label: bool
    text: str


def find_mistakes(
    corpus: Corpus, labels: Sequence[str], ensemble: System, members: Sequence[System]
) -> list[Mistake]:
    """The first seed's, the most confident first."""
    found, gold = ensemble.outcomes[0].out_of_fold, Targets.named(corpus, labels).numbers
    predicted = found.chosen
    confidence = found.probabilities[np.arange(len(gold)), predicted]
    doubtful = confidence >= DOUBTFUL_FROM
    for member in members:
        doubtful &= member.outcomes[0].out_of_fold.chosen != gold
    wrong = np.flatnonzero(predicted != gold)
    return [
        Mistake(
            corpus.ids[row],
            corpus.labels[row],
            labels[predicted[row]],
            round(float(confidence[row]), 6),
            bool(doubtful[row]),
            corpus.texts[row],
        )
        for row in wrong[np.argsort(-confidence[wrong], kind="stable")].tolist()
    ]


def write_mistakes(folder: Path, mistakes: Sequence[Mistake], texts: bool) -> None:
    end = None if texts else Mistake._fields.index("text")
    write_table(folder / "mistakes.csv", Mistake._fields[:end], (it[:end] for it in mistakes))
