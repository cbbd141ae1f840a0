"""Thresholds that reach a wanted precision, recall or size of queue.

A model carries them, and needs no data.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.corpora.harm import chosen_labels
from brickbat.corpora.labels import labels_text
from brickbat.corpora.targets import has, knows
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.stats.estimates import Cuts, Retrieval, wilson
from brickbat.storage import read_json

PRECISION, RECALL, SHARE = AIMS = ("min-precision", "min-recall", "flag-share")
_PERCENTS = np.arange(1, 101) / 100
#: A queue often holds less than a hundredth of the posts.
_TARGETS = {PRECISION: _PERCENTS, RECALL: _PERCENTS, SHARE: np.append(np.arange(1, 50) / 1000, _PERCENTS[4:])}
FLAGGING = "flagging.json"


class OperatingPoint(NamedTuple):
    target: float
    threshold: float
    #: These three are cross-fitted: each fold is flagged by the threshold that the other folds chose.
    precision: float
    recall: float
    share_flagged: float


def _thresholds(scores: Floats, positive: Booleans, family: Integers) -> dict[str, Floats]:
    """For each aim and target, the best threshold whose 95% interval surely meets it, or infinity."""
    if not positive.any():
        return {aim: np.full(len(targets), np.inf) for aim, targets in _TARGETS.items()}
    cuts = Cuts.of(scores, positive, family)
    gaining = cuts.gaining()
    precision = np.maximum.accumulate(wilson(gaining.hits / gaining.flagged, gaining.families)[0][::-1])
    recall = wilson(gaining.hits / positive.sum(), len(np.unique(family[positive])))[0]
    share = wilson(cuts.flagged / len(scores), cuts.families[-1])[1]
    return {
        PRECISION: np.append(gaining.thresholds[::-1], np.inf)[
            np.searchsorted(precision, _TARGETS[PRECISION])
        ],
        RECALL: np.append(gaining.thresholds, np.inf)[np.searchsorted(recall, _TARGETS[RECALL])],
        SHARE: np.append(np.inf, cuts.thresholds)[np.searchsorted(share, _TARGETS[SHARE] + 1e-9)],
    }


def operating_points(
    scores: Floats, positive: Booleans, folds: Integers, family: Integers
) -> dict[str, list[OperatingPoint]]:
    """For each aim, a point for each target that the held-out `scores` can reach."""
    # Sorted once, every subset below is sorted too.
    order = np.argsort(-scores, kind="stable")
    scores, positive, folds, family = scores[order], positive[order], folds[order], family[order]
    tallies = {aim: np.zeros((2, len(targets))) for aim, targets in _TARGETS.items()}
    for own in (folds == fold for fold in np.unique(folds)):
        for aim, thresholds in _thresholds(scores[~own], positive[~own], family[~own]).items():
            above = np.searchsorted(-scores[own], -thresholds, side="right")
            tallies[aim] += np.append(0, np.cumsum(positive[own]))[above], above
    points = {}
    for aim, thresholds in _thresholds(scores, positive, family).items():
        hits, flagged = tallies[aim]
        delivered = [hits / flagged.clip(1), hits / max(positive.sum(), 1), flagged / max(len(scores), 1)]
        table = np.vstack([_TARGETS[aim], thresholds, np.round(delivered, 4)]).T
        points[aim] = [OperatingPoint(*it) for it in table[np.isfinite(thresholds) & (flagged > 0)].tolist()]
    return points


def _strength(probabilities: Floats, columns: Sequence[int], exclusive: bool) -> Floats:
    """Classes add up. Of labels that stand alone, the likeliest counts."""
    return np.asarray((np.sum if exclusive else np.max)(probabilities[:, columns], axis=1))


class Student(NamedTuple):
    """What more is needed where the held-out rows were predicted by students of a teacher."""

    #: The teacher's out-of-fold probabilities for those rows.
    taught: Floats
    #: The final student's, for rows that it trained on.
    own: Floats


def _neighbours(positive: Booleans, taught: Floats) -> Booleans:
    """Each row's truth, swapped with that of the next in the teacher's ranking.

    A row's own label shaped what the teacher said of the others, and so reached the student. Its neighbour's
    is as likely to be positive, and did not.
    """
    order, swapped = np.argsort(taught, kind="stable"), positive.copy()
    swapped[order] = positive[order[np.minimum(np.arange(len(order)) ^ 1, len(order) - 1)]]
    return swapped


def _safer(point: OperatingPoint, aim: str, theirs: Floats, ours: Floats) -> OperatingPoint:
    """On new rows, scores spread more than a fold student's and less than on the training rows."""
    by_rank = ours[
        min(int(np.searchsorted(theirs, point.threshold)) * len(ours) // len(theirs), len(ours) - 1)
    ]
    return point._replace(threshold=(min if aim == RECALL else max)(point.threshold, float(by_rank)))


@dataclass(frozen=True)
class Flag:
    """Flags a post if its probability for `labels` is the point's threshold or more."""

    labels: tuple[str, ...]
    columns: list[int]
    exclusive: bool
    point: OperatingPoint
    #: The rows that the point's figures were measured on, in words.
    basis: str

    def apply(self, probabilities: Floats) -> Booleans:
        return _strength(probabilities, self.columns, self.exclusive) >= self.point.threshold

    def measure(self, gold: Integers, probabilities: Floats, family: Integers) -> Retrieval:
        return Retrieval.of(gold, self.columns, self.apply(probabilities), family)

    def note(self) -> Note:
        point = self.point
        return Note(
            f"Flagging {labels_text(self.labels)} from a probability of {point.threshold:.3f}. "
            f"Measured {self.basis}: precision {point.precision:.1%}, recall {point.recall:.1%}, "
            f"{point.share_flagged:.1%} of posts flagged."
        )


@dataclass(frozen=True)
class HeldOutRows:
    """Probabilities for rows that were not learnt from, and the truth of those rows."""

    probabilities: Floats
    gold: Integers
    folds: Integers
    family: Integers
    #: How they were predicted, in words.
    basis: str


@dataclass(frozen=True)
class Flagging:
    labels: tuple[str, ...] = ()
    #: The labels that are flagged unless the user names others.
    harmful: tuple[str, ...] = ()
    #: For the harmful labels together and for each label, by aim.
    points: Mapping[tuple[str, ...], Mapping[str, list[OperatingPoint]]] = field(default_factory=dict)
    basis: str = ""
    exclusive: bool = True

    @classmethod
    def measure(
        cls,
        labels: tuple[str, ...],
        harmful: tuple[str, ...],
        rows: HeldOutRows,
        student: Student | None = None,
    ) -> "Flagging":
        points, exclusive = {}, rows.gold.ndim == 1
        for flagged in dict.fromkeys(filter(None, [harmful, *((label,) for label in labels)])):
            strength = partial(
                _strength, columns=(columns := list(map(labels.index, flagged))), exclusive=exclusive
            )
            known = knows(rows.gold, columns)
            scores, positive = strength(rows.probabilities)[known], has(rows.gold, columns)[known]
            if student:
                positive = _neighbours(positive, strength(student.taught)[known])
            found = operating_points(scores, positive, rows.folds[known], rows.family[known])
            if student:
                scales = np.sort(strength(rows.probabilities)), np.sort(strength(student.own))
                found = {aim: [_safer(it, aim, *scales) for it in own] for aim, own in found.items()}
            points[flagged] = found
        return cls(labels, harmful, points, rows.basis, exclusive)

    def at(
        self,
        min_precision: float | None = None,
        labels: str | Sequence[str] = (),
        min_recall: float | None = None,
        flag_share: float | None = None,
    ) -> Flag:
        """The flag that meets all the given aims.

        With a precision or a share, it catches as much as they allow.
        """
        asked = {
            aim: it
            for aim, it in zip(AIMS, (min_precision, min_recall, flag_share), strict=True)
            if it is not None
        }
        if not asked:
            raise InputError(
                "Nothing says how much to flag. Add --min-precision 0.9, --min-recall or --flag-share."
            )
        for aim, target in asked.items():
            if not 0 < target <= 1:
                example = 0.05 if aim == SHARE else 0.9
                raise InputError(
                    f"--{aim} is {target:g}. Give a share above 0 and up to 1, such as {example}."
                )
        flagged = chosen_labels(self.labels, labels, self.harmful, self.exclusive)
        found = {aim: self._point(flagged, aim, target) for aim, target in asked.items()}
        aim, point = max(
            ((aim, it) for aim, it in found.items() if aim != RECALL or len(found) == 1),
            key=lambda it: it[1].threshold,
        )
        if RECALL in found and point.threshold > found[RECALL].threshold:
            raise InputError(
                f"--min-recall {min_recall:g} cannot be had with --{aim} {asked[aim]:g}, which catches "
                f"{point.recall:.0%} on held-out rows. Ask for less of one."
            )
        return self.flag(flagged, point)

    def flag(self, labels: tuple[str, ...], point: OperatingPoint) -> Flag:
        return Flag(labels, list(map(self.labels.index, labels)), self.exclusive, point, self.basis)

    def _point(self, flagged: tuple[str, ...], aim: str, target: float) -> OperatingPoint:
        """A target between two points gets the stricter one."""
        what = labels_text(flagged)
        if len(flagged) > 1 and flagged != self.harmful and flagged not in self.points:
            raise InputError(f"--flag: the model has no thresholds for {what} together. Name one label.")
        if (points := self.points.get(flagged, {}).get(aim)) is None:
            raise InputError(
                f"--{aim}: this model has no such thresholds for {what}. Train or export it again. "
                "A cascade has "
                "them for its lower levels if it joins whole runs that labelled the same posts."
            )
        sign = -1 if aim == SHARE else 1
        for point in (ordered := points[::sign]):
            if sign * (point.target - target) >= -1e-9:
                return point
        fix = "Train on more rows of that label"
        fix = f"Give {ordered[-1].target:g} or {'more' if aim == SHARE else 'less'}" if points else fix
        raise InputError(
            f"--{aim} {target:g}: no threshold surely reached that for {what} on held-out rows. {fix}."
        )

    def save(self, folder: Path) -> None:
        stored = {**vars(self), "points": list(self.points.items())}
        (folder / FLAGGING).write_text(json.dumps(stored), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Flagging":
        stored = read_json(folder / FLAGGING)
        # Formats 1 and 2 have the points for precision alone.
        aims = (
            (flagged, {PRECISION: it} if isinstance(it, list) else it) for flagged, it in stored["points"]
        )
        points = {
            tuple(flagged): {aim: [OperatingPoint(*it) for it in own] for aim, own in by_aim.items()}
            for flagged, by_aim in aims
        }
        labels, harmful = tuple(stored["labels"]), tuple(stored["harmful"])
        return cls(labels, harmful, points, stored["basis"], stored.get("exclusive", True))
