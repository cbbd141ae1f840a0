"""The ensemble's out-of-fold mistakes, and those of them where the label is the likelier fault."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_sets import NO_LABELS, UNKNOWN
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
    predicted, rows = found.named(labels), np.arange(len(gold))
    if found.exclusive:
        sureness, at = (found.chosen != gold) * found.probabilities[rows, found.chosen], (rows,)
        wrong = found.chosen != gold
    else:
        # A row counts by the label about which the ensemble is most surely wrong.
        misses = (found.chosen != gold) & (gold != UNKNOWN)
        cells = misses * np.abs(found.probabilities - gold)
        sureness, at, wrong = cells.max(axis=1), (rows, cells.argmax(axis=1)), misses.any(axis=1)  # type: ignore[assignment]
    doubtful = sureness >= DOUBTFUL_FROM
    for member in members:
        doubtful &= member.outcomes[0].out_of_fold.chosen[at] != gold[at]
    return [
        Mistake(
            corpus.ids[row],
            corpus.labels[row],
            predicted[row] or NO_LABELS,
            round(float(sureness[row]), 6),
            bool(doubtful[row]),
            corpus.texts[row],
        )
        for row in rows[wrong][np.argsort(-sureness[wrong], kind="stable")].tolist()
    ]


def write_mistakes(folder: Path, mistakes: Sequence[Mistake], texts: bool) -> None:
    end = None if texts else Mistake._fields.index("text")
    write_table(folder / "mistakes.csv", Mistake._fields[:end], (it[:end] for it in mistakes))
