"""Thresholds that reach a wanted precision. A model carries them, so `--min-precision` needs no data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.corpora.harm import chosen_labels
from brickbat.corpora.labels import labels_text
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.stats.estimates import Retrieval, wilson
from brickbat.storage import read_json

_TARGETS = np.arange(1, 101) / 100


class OperatingPoint(NamedTuple):
    target: float
    threshold: float
    #: These three are cross-fitted: each fold is flagged by the threshold that the other folds chose.
    precision: float
    recall: float
    share_flagged: float


@dataclass(frozen=True)
class Cuts:
    """The places worth cutting a ranking at: each catches more than the one above it."""

    thresholds: Floats
    hits: Integers
    flagged: Integers
    #: The flagged rows' families, each of which is one piece of evidence.
    families: Integers

    @classmethod
    def of(cls, scores: Floats, positive: Booleans, family: Integers) -> "Cuts":
        order = np.argsort(-scores, kind="stable")
        ranked = np.append(scores[order], 0)
        last_of_tie = np.flatnonzero(np.diff(ranked[:-1], append=-1))
        hits = np.cumsum(positive[order], dtype=np.int64)[last_of_tie]
        gains = np.diff(hits, prepend=0) > 0
        last, firsts = last_of_tie[gains], np.sort(np.unique(family[order], return_index=True)[1])
        thresholds = (ranked[last] + ranked[last + 1]) / 2
        return cls(thresholds, hits[gains], last + 1, np.searchsorted(firsts, last, side="right"))

    def reaching(self, targets: Floats) -> Floats:
        """For each target, the threshold of most recall whose precision surely reaches it, or infinity."""
        precision = wilson(self.hits / self.flagged, self.families)[0]
        best_from_below = np.maximum.accumulate(precision[::-1])
        return np.append(self.thresholds[::-1], np.inf)[np.searchsorted(best_from_below, targets)]


def operating_points(
    scores: Floats, positive: Booleans, folds: Integers, family: Integers
) -> list[OperatingPoint]:
    """A point for each whole percent of precision that the held-out `scores` can reach."""
    # Sorted once, every subset below is sorted too.
    order = np.argsort(-scores, kind="stable")
    scores, positive, folds, family = scores[order], positive[order], folds[order], family[order]
    hits, flagged = np.zeros((2, len(_TARGETS)))
    for fold in np.unique(folds):
        own = folds == fold
        thresholds = Cuts.of(scores[~own], positive[~own], family[~own]).reaching(_TARGETS)
        above = np.searchsorted(-scores[own], -thresholds, side="right")
        flagged += above
        hits += np.append(0, np.cumsum(positive[own]))[above]
    thresholds = Cuts.of(scores, positive, family).reaching(_TARGETS)
    delivered = np.round([hits / flagged.clip(1), hits / max(positive.sum(), 1), flagged / len(scores)], 4)
    table = np.vstack([_TARGETS, thresholds, delivered]).T
    return [OperatingPoint(*row) for row in table[np.isfinite(thresholds) & (flagged > 0)].tolist()]


_FILE = "flagging.json"


@dataclass(frozen=True)
class Flag:
    """Flags a post if the probabilities of `labels` sum to the point's threshold or more."""

    labels: tuple[str, ...]
    columns: list[int]
    point: OperatingPoint
    #: The rows that the point's figures were measured on, in words.
    basis: str

    def apply(self, probabilities: Floats) -> Booleans:
        return np.asarray(probabilities[:, self.columns].sum(axis=1) >= self.point.threshold)

    def measure(self, gold: Integers, probabilities: Floats, family: Integers) -> Retrieval:
        return Retrieval.of(np.isin(gold, self.columns), self.apply(probabilities), family)

    def note(self) -> Note:
        point = self.point
        return Note(
            f"Flagging {labels_text(self.labels)} from a probability of {point.threshold:.3f}. "
            f"Measured {self.basis}: precision {point.precision:.1%}, recall {point.recall:.1%}, "
            f"{point.share_flagged:.1%} of posts flagged."
        )


@dataclass(frozen=True)
class Flagging:
    labels: tuple[str, ...] = ()
    #: The labels that are flagged unless the user names others.
    harmful: tuple[str, ...] = ()
    #: For each label, and for the harmful ones together. Empty for a model without held-out rows.
    points: Mapping[tuple[str, ...], list[OperatingPoint]] = field(default_factory=dict)
    basis: str = ""

    @classmethod
    def measure(
        cls,
        labels: tuple[str, ...],
        harmful: tuple[str, ...],
        held_out: Floats,
        gold: Integers,
        folds: Integers,
        family: Integers,
        basis: str,
    ) -> "Flagging":
        points = {}
        for flagged in dict.fromkeys(filter(None, [harmful, *((label,) for label in labels)])):
            columns = [labels.index(label) for label in flagged]
            scores = held_out[:, columns].sum(axis=1)
            points[flagged] = operating_points(scores, np.isin(gold, columns), folds, family)
        return cls(labels, harmful, points, basis)

    def at(self, min_precision: float, labels: str | Sequence[str] = ()) -> Flag:
        """The flag for a precision, which is rounded up to a whole percent."""
        if not 0 < min_precision <= 1:
            raise InputError(
                f"--min-precision is {min_precision:g}. Give a share above 0 and up to 1, such as 0.9."
            )
        if not self.points:
            raise InputError(
                "--min-precision: an export learns from every training row, so it has no out-of-fold rows to "
                "choose a threshold on. Use the run's own model, or choose a threshold on labelled posts."
            )
        flagged = chosen_labels(self.labels, labels, self.harmful)
        if flagged not in self.points:
            raise InputError(
                f"--flag: the model has no thresholds for {labels_text(flagged)} together. Name one label."
            )
        points = self.points[flagged]
        point = next((it for it in points if it.target >= min_precision - 1e-9), None)
        if point is None:
            fix = f"Give {points[-1].target:g} or less" if points else "Train on more rows of that class"
            raise InputError(
                f"--min-precision {min_precision:g}: no threshold surely reached that for "
                f"{labels_text(flagged)} on held-out rows. {fix}."
            )
        return Flag(flagged, [self.labels.index(label) for label in flagged], point, self.basis)

    def save(self, folder: Path) -> None:
        stored = {**vars(self), "points": list(self.points.items())}
        (folder / _FILE).write_text(json.dumps(stored), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Flagging":
        stored = read_json(folder / _FILE)
        points = {tuple(flagged): [OperatingPoint(*it) for it in own] for flagged, own in stored["points"]}
        return cls(tuple(stored["labels"]), tuple(stored["harmful"]), points, stored["basis"])
