"""The operating points that a model carries, so that `--min-precision` needs no data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.ensemble.harm import chosen_labels, labels_text
from brickbat.ensemble.operating_points import Booleans, OperatingPoint, operating_points
from brickbat.errors import InputError
from brickbat.storage import read_json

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

    def __str__(self) -> str:
        point = self.point
        return (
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
        basis: str,
    ) -> "Flagging":
        points = {}
        for flagged in dict.fromkeys(filter(None, [harmful, *((label,) for label in labels)])):
            columns = [labels.index(label) for label in flagged]
            scores = held_out[:, columns].sum(axis=1)
            points[flagged] = operating_points(scores, np.isin(gold, columns), folds)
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
                f"--min-precision {min_precision:g}: no threshold reached that for {labels_text(flagged)} "
                f"on held-out rows. {fix}."
            )
        return Flag(flagged, [self.labels.index(label) for label in flagged], point, self.basis)

    def save(self, folder: Path) -> None:
        stored = {**vars(self), "points": list(self.points.items())}
        (folder / _FILE).write_text(json.dumps(stored), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Flagging":
        if not (folder / _FILE).is_file():
            return cls()
        stored = read_json(folder / _FILE)
        points = {tuple(flagged): [OperatingPoint(*it) for it in own] for flagged, own in stored["points"]}
        return cls(tuple(stored["labels"]), tuple(stored["harmful"]), points, stored["basis"])
