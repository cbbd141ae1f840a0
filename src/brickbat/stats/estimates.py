"""F1 and rates, with 95% intervals that hold for few rows too, and for rows that come in families."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import hypot
from operator import itemgetter
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.batching import grouped
from brickbat.corpora.label_sets import UNKNOWN, YES
from brickbat.corpora.targets import has, knows


@dataclass(frozen=True)
class Scores:
    macro_f1: float
    weighted_f1: float
    per_class: tuple[float, ...]


def score(gold: Integers, predicted: Integers, classes: int) -> Scores:
    """As scikit-learn's, over the labels that occur or are predicted, but quick enough for a search."""
    if gold.ndim == 1:
        tallies = (np.bincount(it, minlength=classes) for it in (gold[gold == predicted], gold, predicted))
    else:
        tallies = (it.sum(axis=0) for it in _marks(gold, predicted, classes))
    hits, support, guessed = tallies
    per_class = 2 * hits / np.maximum(support + guessed, 1)
    macro = per_class.sum() / max(np.count_nonzero(support + guessed), 1)
    return Scores(float(macro), float(per_class @ support / max(support.sum(), 1)), tuple(per_class.tolist()))


def _marks(gold: Integers, predicted: Integers, classes: int) -> tuple[Booleans, Booleans, Booleans]:
    """For each row and label: a hit, a true label, and a guess.

    A guess at an unknown label does not count.
    """
    if gold.ndim == 1:
        true, guessed = (it[:, None] == np.arange(classes) for it in (gold, predicted))
    else:
        true, guessed = gold == YES, (predicted == YES) & (gold != UNKNOWN)
    return true & guessed, true, guessed


LEVEL = 0.05
Interval = tuple[float, float]
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_RESAMPLES = 10_000
#: A resample's cost grows with the square of the classes, so beyond these a tenth as many are drawn.
_FEW_CLASSES = 10
_NUMBERS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    rows: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    def differs_from(self, other: "Estimate", tests: int = 1) -> bool:
        """Whether two estimates from separate rows differ by more than chance would in `tests` tries."""
        lower, upper = sorted((self, other), key=lambda it: it.value)
        widening = NormalDist().inv_cdf(1 - LEVEL / 2 / tests) / _Z
        return upper.value - lower.value > widening * hypot(lower.high - lower.value, upper.value - upper.low)


class Resampled(NamedTuple):
    """A score in each resample, had one more row been answered wrongly, or rightly.

    That row makes it exact for a plain rate (Clopper and Pearson), where a bare bootstrap of two correct rows
    is sure of a perfect score. Among hundreds of rows it hardly shows.
    """

    value: float
    worse: Floats
    better: Floats

    def interval(self) -> Interval:
        low, high = np.quantile(self.worse, LEVEL / 2), np.quantile(self.better, 1 - LEVEL / 2)
        return min(float(low), self.value), max(float(high), self.value)

    def less(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.worse - other.better, self.better - other.worse)

    def p(self) -> float:
        """For a difference: twice the share of resamples on the rarer side of zero."""
        rarer = min((self.worse <= 1e-9).sum(), (self.better >= -1e-9).sum())
        return float(min(1, 2 * (rarer + 1) / (len(self.worse) + 1)))


def resample(
    gold: Integers, predictions: Mapping[str, Integers], classes: int, family: Integers | None = None
) -> dict[str, Resampled]:
    """Each system's macro-F1 by a Bayesian bootstrap, in which a family's rows share one random weight.

    All systems get the same weights. Predictions are shaped as `gold`, or stacked for the seeds' mean.
    """
    answers = np.reshape(list(predictions.values()), (-1, *gold.shape))
    classes = max(classes, 2) if gold.ndim == 1 else classes
    family = np.arange(len(gold)) if family is None else family
    copies, tallies = _tallies(gold, answers, classes, family)
    rows_a_family = (copies @ tallies[:, 0]).clip(1) / (copies @ (tallies[:, 0] > 0)).clip(1)
    random, parts = np.random.default_rng(0), []
    resamples = _RESAMPLES if classes <= _FEW_CLASSES else _RESAMPLES // 10
    step = max(1, _NUMBERS_AT_ONCE // max(len(copies), tallies[0].size))
    for count in np.diff([*range(0, resamples, step), resamples]):
        weights = random.standard_gamma(copies, (count, len(copies)), np.float32)
        support, hits, guessed = np.split(
            np.tensordot(weights, tallies, 1).astype(float), [1, 1 + len(answers)], axis=1
        )
        extra = random.exponential(size=(count, 1, 1)) * rows_a_family
        parts.append(_with_one_more(hits, support + guessed, extra, 2 if gold.ndim == 1 else 1))
    bounds = np.concatenate(parts, axis=1).reshape(2, resamples, len(predictions), -1).mean(axis=3)
    values = np.reshape([score(gold, own, classes).macro_f1 for own in answers], (len(predictions), -1))
    return {
        name: Resampled(float(values[at].mean()), *bounds[:, :, at]) for at, name in enumerate(predictions)
    }


def _with_one_more(hits: Floats, involved: Floats, extra: Floats, harmed: int) -> tuple[Floats, Floats]:
    """Macro-F1 after the mistake that would cost most, and after the right answer that would gain most.

    A mistake harms two classes, or one of several labels.
    """
    occurs, f1 = involved > 0, 2 * hits / np.maximum(involved, 1e-30)
    losses = np.sort(f1 - 2 * hits / (involved + extra))[..., -harmed:].sum(axis=-1)
    gain = (occurs * (2 * (hits + extra) / (involved + 2 * extra) - f1)).max(axis=-1)
    total, count = f1.sum(axis=-1), occurs.sum(axis=-1)
    return (total - losses) / count.clip(harmed), np.where(count, (total + gain) / count.clip(1), 1)


def _tallies(
    gold: Integers, answers: Integers, classes: int, family: Integers
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Families that agree in every label are interchangeable. For each kind: how many, and one's counts.

    The counts are by class: its rows, then each system's hits, then each system's guesses.
    """
    patterns, numbers = np.unique(np.concatenate([gold[None], answers]), axis=1, return_inverse=True)
    members = grouped(zip(family.tolist(), numbers.ravel().tolist(), strict=True), itemgetter(0))
    kinds = Counter(tuple(sorted(pattern for _, pattern in own)) for own in members)
    starts = np.cumsum([0, *map(len, kinds)])[:-1]
    truth, *guesses = patterns[:, list(chain.from_iterable(kinds))]
    tallies = np.zeros((len(kinds), 1 + 2 * len(guesses), classes), np.float32)
    for at, guess in enumerate(guesses, 1):
        marks = (np.add.reduceat(it, starts, dtype=np.float32) for it in _marks(truth, guess, classes))
        tallies[:, at], tallies[:, 0], tallies[:, at + len(guesses)] = marks
    return np.array(list(kinds.values()), np.float32), tallies


def macro_f1(gold: Integers, predictions: Integers, classes: int, family: Integers | None = None) -> Estimate:
    resampled = resample(gold, {"": predictions}, classes, family)[""]
    return Estimate(resampled.value, *resampled.interval(), len(gold))


def wilson(share: Any, rows: Any) -> tuple[Any, Any]:
    """The interval of a share, or of each in an array."""
    centre = share + _Z**2 / (2 * rows)
    spread = _Z * np.sqrt((share * (1 - share) + _Z**2 / (4 * rows)) / rows)
    return (centre - spread) / (1 + _Z**2 / rows), (centre + spread) / (1 + _Z**2 / rows)


def rate(outcomes: Booleans, among: Booleans, family: Integers) -> Estimate | None:
    """The share of the rows `among` that is true, if there are any. A family that agrees counts once."""
    outcomes, family = outcomes[among], family[among]
    if not len(outcomes):
        return None
    share, sizes = float(outcomes.mean()), np.bincount(family)
    variance = (np.bincount(family, outcomes - share) ** 2).sum() / len(outcomes) ** 2
    worth = share * (1 - share) / variance if variance > 1e-18 else sizes.sum() ** 2 / (sizes**2).sum()
    low, high = np.clip(wilson(share, min(worth, len(outcomes))), 0, 1).tolist()
    return Estimate(share, min(low, share), max(high, share), len(outcomes))


def rate_text(share: Estimate | None) -> str:
    return "n/a" if share is None else f"{share.value:.1%} ({100 * share.low:.0f} to {100 * share.high:.0f})"


@dataclass(frozen=True)
class Retrieval:
    """How well one kind of post is picked out."""

    rows: int
    precision: Estimate | None
    recall: Estimate | None
    share_picked: float

    @classmethod
    def of(cls, gold: Integers, columns: Sequence[int], picked: Booleans, family: Integers) -> "Retrieval":
        """Of the posts that have any of these labels."""
        wanted, known = has(gold, columns), knows(gold, columns)
        precision, recall = rate(wanted, picked & known, family), rate(picked, wanted & known, family)
        return cls(int((wanted & known).sum()), precision, recall, float(picked.mean()))


@dataclass(frozen=True)
class Cuts:
    """A ranking, cut below each distinct score."""

    thresholds: Floats
    hits: Integers
    flagged: Integers
    #: The flagged rows' families, each of which is one piece of evidence.
    families: Integers

    @classmethod
    def of(cls, scores: Floats, positive: Booleans, family: Integers) -> "Cuts":
        order = np.argsort(-scores, kind="stable")
        ranked = np.append(scores[order], 0)
        last = np.flatnonzero(np.diff(ranked[:-1], append=-1))
        firsts = np.sort(np.unique(family[order], return_index=True)[1])
        hits = np.cumsum(positive[order], dtype=np.int64)[last]
        return cls(
            (ranked[last] + ranked[last + 1]) / 2, hits, last + 1, np.searchsorted(firsts, last, side="right")
        )

    def gaining(self) -> "Cuts":
        """Those that catch more than the one above."""
        gains = np.diff(self.hits, prepend=0) > 0
        return Cuts(*(column[gains] for column in vars(self).values()))

    def ranking(self) -> tuple[float | None, float | None]:
        """ROC-AUC and average precision, where there are rows of both kinds."""
        misses = self.flagged - self.hits
        if not (len(misses) and misses[-1] and self.hits[-1]):
            return None, None
        recall, alarms = (np.append(0, it / it[-1]) for it in (self.hits, misses))
        return float(np.trapezoid(recall, alarms)), float(np.diff(recall) @ (self.hits / self.flagged))
