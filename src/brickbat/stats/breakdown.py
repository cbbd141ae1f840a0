"""Scores in their parts: for each label, and for each slice of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Booleans, Integers
from brickbat.batching import grouped
from brickbat.corpora.labels import unify_spellings
from brickbat.corpora.targets import has, knows
from brickbat.markup import Grid
from brickbat.notes import Caveat
from brickbat.stats.estimates import Cuts, Estimate, Retrieval, macro_f1, rate_text, score
from brickbat.stats.systems import Predictions


@dataclass(frozen=True)
class LabelScores:
    #: The rows that have the label, and those that say whether they do.
    rows: int
    known: int
    f1: float
    roc_auc: float | None
    average_precision: float | None

    def cells(self) -> list[str]:
        scores = (self.f1 if self.known else None, self.roc_auc, self.average_precision)
        return ["n/a" if it is None else f"{it:.3f}" for it in scores]


LABEL_TITLES = ("F1", "ROC-AUC", "average precision")


def label_cuts(gold: Integers, found: Predictions, number: int) -> Cuts:
    known = knows(gold, [number])
    return Cuts.of(found.probabilities[known, number], has(gold, [number])[known], np.flatnonzero(known))


def label_scores(labels: Sequence[str], gold: Integers, found: Predictions) -> dict[str, LabelScores]:
    f1 = score(gold, found.chosen, len(labels)).per_class
    return {
        label: LabelScores(
            int(has(gold, [n]).sum()),
            int(knows(gold, [n]).sum()),
            f1[n],
            *label_cuts(gold, found, n).ranking(),
        )
        for n, label in enumerate(labels)
    }


def labels_grid(scores: Mapping[str, LabelScores]) -> Grid:
    return [
        ["label", "rows", *LABEL_TITLES],
        *([label, f"{it.rows:,}", *it.cells()] for label, it in scores.items()),
    ]


@dataclass(frozen=True)
class Slice:
    macro_f1: Estimate
    #: Of the harmful labels, where there are some.
    flags: Retrieval | None
    #: Whether its macro-F1 or its recall is lower than that of all the other rows, by more than chance.
    worse: bool = False

    def estimates(self) -> list[Estimate | None]:
        return [self.macro_f1, *((self.flags.recall, self.flags.precision) if self.flags else (None, None))]


def slice_scores(
    values: Sequence[str],
    gold: Integers,
    chosen: Integers,
    classes: int,
    family: Integers,
    harmful: Sequence[int],
    picked: Booleans,
) -> dict[str, Slice]:
    """For each of `values`, the largest first. `picked` are the rows that were taken for harmful."""

    def measure(rows: Booleans) -> Slice:
        flags = Retrieval.of(gold[rows], harmful, picked[rows], family[rows]) if harmful else None
        return Slice(macro_f1(gold[rows], chosen[rows], classes, family[rows]), flags)

    spelling = unify_spellings(values)
    groups = sorted(
        grouped(range(len(values)), lambda row: spelling[values[row]]), key=lambda rows: -len(rows)
    )
    found = {}
    for rows in groups:
        own = np.isin(np.arange(len(values)), rows)
        ours, others = measure(own), measure(own if own.all() else ~own)
        # A slice that lacks a label has a macro-F1 of fewer labels, or a 0 for one false alarm.
        alike = all(has(gold[own], [n]).any() or not has(gold, [n]).any() for n in range(classes))
        pairs = list(zip(ours.estimates(), others.estimates(), strict=True))[not alike : 2]
        worse = any(a.value < b.value and a.differs_from(b, len(groups)) for a, b in pairs if a and b)
        found[spelling[values[rows[0]]] or "(blank)"] = Slice(ours.macro_f1, ours.flags, worse)
    return found


def slices_grid(slices: Mapping[str, Slice]) -> Grid:
    header = ["slice", "rows", "macro-F1 (95% interval)", "abuse caught", "flags right"]
    rows = (
        [value, f"{it.macro_f1.rows:,}", str(it.macro_f1), *map(rate_text, it.estimates()[1:])]
        for value, it in slices.items()
    )
    return [header, *rows]


def worse_slices(slices: Mapping[str, Slice], where: str) -> list[Caveat]:
    return [
        Caveat(
            f'The slice "{value}" is clearly worse than the rest {where}: '
            f"its macro-F1 is {it.macro_f1.value:.3f}"
            + (
                f", and {it.flags.recall.value:.0%} of its abuse is caught."
                if it.flags and it.flags.recall
                else "."
            )
        )
        for value, it in slices.items()
        if it.worse
    ]
