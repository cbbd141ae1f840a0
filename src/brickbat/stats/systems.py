"""Systems, each a member or a vote, with their predictions. From here on, all is pure functions on arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.corpora.label_sets import SEPARATOR
from brickbat.stats.estimates import Interval, Scores, resample
from brickbat.stats.significance import Pair, Standing, bootstrap_pairs, sample_pairs, standings


@dataclass(frozen=True)
class Predictions:
    #: Calibrated, for each row and class.
    probabilities: Floats
    #: The same, shifted so that the thresholds lie where the largest changes, or for several labels at a
    #: half.
    leaning: Floats
    exclusive: bool = True

    @property
    def chosen(self) -> Integers:
        """Each row's class, or its row of 0 and 1."""
        return np.asarray(self.leaning.argmax(axis=1) if self.exclusive else self.leaning > 0.5, np.int64)

    def named(self, labels: Sequence[str]) -> list[str]:
        """Each row's class, or its labels joined by |."""
        if self.exclusive:
            return [labels[number] for number in self.chosen.tolist()]
        return [SEPARATOR.join(compress(labels, row)) for row in self.chosen.tolist()]

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(
            np.concatenate([it.probabilities for it in parts]),
            np.concatenate([it.leaning for it in parts]),
            parts[0].exclusive,
        )

    def take(self, rows: Integers) -> "Predictions":
        return Predictions(self.probabilities[rows], self.leaning[rows], self.exclusive)


@dataclass(frozen=True)
class Outcome:
    """A system under one seed."""

    seed: int
    #: The `Vote` that all the out-of-fold rows chose. It serves the test set and the saved model.
    vote: Any
    #: Cross-fitted: no row is scored by a vote that it helped to choose.
    out_of_fold: Predictions
    fold_f1: tuple[float, ...]
    test: Predictions | None
    #: By split: "oof", and "test" where the test set has labels.
    scores: dict[str, Scores]


@dataclass(frozen=True)
class System:
    name: str
    outcomes: tuple[Outcome, ...]

    def macro_f1(self, split: str) -> Floats:
        """One score for each seed."""
        return np.array([outcome.scores[split].macro_f1 for outcome in self.outcomes])

    def fold_f1(self) -> Floats:
        return np.array([outcome.fold_f1 for outcome in self.outcomes])

    def predictions(self, split: str) -> Integers:
        """Each seed's `chosen`."""
        found = (it.out_of_fold if split == "oof" else it.test for it in self.outcomes)
        return np.array([it.chosen for it in found if it])

    @property
    def score(self) -> float:
        """The one out-of-fold figure: of all the rows together, and the mean over the seeds."""
        return float(self.macro_f1("oof").mean())

    def score_text(self) -> str:
        return f"{self.score:.3f} ± {self.fold_f1().std(ddof=1):.3f}"


@dataclass(frozen=True)
class Comparison:
    systems: tuple[System, ...]
    pairs: tuple[Pair, ...]
    #: The 95% interval of each system's test score. Empty without a labelled test set.
    intervals: dict[str, Interval]
    #: By split, the macro-F1 of always giving the commonest answer in training.
    majority: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, systems: Sequence[System], test_gold: Integers | None = None, family: Integers | None = None
    ) -> "Comparison":
        """The systems must share their rows, seeds and folds."""
        pairs, intervals = sample_pairs("corrected-t", {it.name: it.fold_f1() for it in systems}), {}
        if len(systems[0].outcomes) > 1:
            split = "oof" if test_gold is None else "test"
            pairs += sample_pairs("welch", {it.name: it.macro_f1(split) for it in systems})
        if test_gold is not None:
            classes = systems[0].outcomes[0].out_of_fold.leaning.shape[1]
            resampled = resample(
                test_gold, {it.name: it.predictions("test") for it in systems}, classes, family
            )
            intervals = {name: it.interval() for name, it in resampled.items()}
            pairs += bootstrap_pairs(resampled)
        return cls(tuple(systems), tuple(pairs), intervals)

    def pair(self, a: str, b: str, test: str) -> Pair | None:
        return next((it for it in self.pairs if {it.a, it.b} == {a, b} and it.test == test), None)

    def standings(self) -> dict[str, Standing]:
        verdicts = (it for it in self.pairs if it.test == "corrected-t")
        return standings({it.name: it.score for it in self.systems}, verdicts)
