"""From the members' probabilities to one answer: the mixture, its worst sentence, thresholds, calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from brickbat.arrays import Booleans, Floats, Integers, normalise, softmax
from brickbat.corpora.label_sets import YES
from brickbat.corpora.targets import sides
from brickbat.stats.systems import Predictions
from brickbat.text.sentences import split_sentences

#: Up to this many sentences near or past the threshold may be abuse. More make one likely by chance alone.
_TELLING_SENTENCES = 4


@dataclass(frozen=True)
class Passages:
    """What members read: each text whole, and after them all the sentences of those that have several."""

    texts: Sequence[str]
    #: The row of each sentence, in rising order.
    owners: Integers

    @classmethod
    def of(cls, texts: Sequence[str], sentences: bool) -> "Passages":
        found = list(map(split_sentences, texts)) if sentences else []
        return cls(
            [*texts, *chain.from_iterable(found)],
            np.repeat(np.arange(len(found)), np.fromiter(map(len, found), int)),
        )

    @property
    def rows(self) -> Integers:
        """The row of every passage."""
        return np.append(np.arange(len(self.texts) - len(self.owners)), self.owners)


@dataclass(frozen=True)
class Readings:
    """The members' probabilities for some passages, as (members, passages, classes)."""

    probabilities: Floats
    owners: Integers = field(default_factory=lambda: np.zeros(0, int))

    def __len__(self) -> int:
        return int(self.probabilities.shape[1]) - len(self.owners)

    @property
    def whole(self) -> Floats:
        return self.probabilities[:, : len(self)]

    def take(self, chosen: Booleans) -> "Readings":
        kept = chosen[self.owners]
        return Readings(
            self.probabilities[:, np.append(chosen, kept)], (np.cumsum(chosen) - 1)[self.owners[kept]]
        )


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    biases: tuple[float, ...]

    def apply(self, leaning: Floats) -> Floats:
        return softmax(self.sharpness * np.log(leaning + 1e-12) + self.biases)


def adjust(probabilities: Floats, priors: Floats, power: float) -> Floats:
    """Moving the thresholds: Zhang et al.'s equation 1 at a power of 1, and no change at 0."""
    return normalise(probabilities / priors**power)


@dataclass(frozen=True)
class Vote:
    weights: tuple[float, ...]
    #: The mixture is divided by the class priors to this power.
    power: float
    #: The classes that a text loses if one of its sentences does. With none, texts are read only whole.
    harmless: tuple[int, ...] = ()
    #: How much a sentence out of its context must pass the threshold by, in log odds.
    discount: float = 0.0
    #: Formats 1 and 2 have none.
    calibration: Calibration | None = None
    #: Where a post can have several labels: for each, a vote between no and yes on the members' mixture.
    per_label: "tuple[Vote, ...]" = ()

    @property
    def reads_sentences(self) -> bool:
        return any(it.harmless for it in (self, *self.per_label))

    @property
    def calibrated(self) -> bool:
        return all(it.calibration for it in self.per_label or [self])

    def apply(self, readings: Readings, priors: Floats) -> Predictions:
        """`priors` are the classes' shares in training: one row, or one for each text."""
        if self.per_label:
            parts = zip(self.per_label, self.by_label(readings, priors), strict=True)
            leaning = np.transpose([vote.lean(*own)[:, YES] for vote, own in parts])
        else:
            leaning = self.lean(readings, priors)
        return self.predictions(leaning)

    def lean(self, readings: Readings, priors: Floats) -> Floats:
        return adjust(self.mixture(readings, priors), priors, self.power)

    def predictions(self, leaning: Floats) -> Predictions:
        if not self.per_label:
            return Predictions(self.calibration.apply(leaning) if self.calibration else leaning, leaning)
        parts = (vote.predictions(sides(own)) for vote, own in zip(self.per_label, leaning.T, strict=True))
        return Predictions(np.transpose([it.probabilities[:, YES] for it in parts]), leaning, exclusive=False)

    def by_label(self, readings: Readings, priors: Floats) -> Iterator[tuple[Readings, Floats]]:
        """Each of several labels as two classes, with their priors."""
        for own, prior in zip(self._mixed(readings).T, priors.T, strict=True):
            yield Readings(sides(own)[None], readings.owners), sides(prior)

    def mixture(self, readings: Readings, priors: Floats) -> Floats:
        """For each text, the members' mean for its whole or for its worst sentence, whichever is worse."""
        mixed, count = self._mixed(readings), len(readings)
        if not (self.harmless and len(readings.owners)):
            return mixed[:count]
        margins = self._margins(mixed, readings.owners, priors)
        rows, worst = worst_sentences(margins[count:], readings.owners)
        near = np.bincount(readings.owners, np.exp(2 * margins[count:].clip(max=0)))[rows]
        discount = np.maximum(self.discount, 2 * np.log(near / _TELLING_SENTENCES + 1e-12))
        sentences = mixed[count + worst]
        sentences[:, self.harmless] *= np.exp(discount)[:, None]
        worse = margins[count + worst] - discount > margins[rows]
        mixed[rows[worse]] = normalise(sentences[worse])
        return mixed[:count]

    def margins(self, readings: Readings, priors: Floats) -> Floats:
        """How far each passage is past the threshold of harm, in log odds."""
        return self._margins(self._mixed(readings), readings.owners, priors)

    def _margins(self, mixed: Floats, owners: Integers, priors: Floats) -> Floats:
        own = priors if priors.ndim == 1 else np.concatenate([priors, priors[owners]])
        odds = (mixed / own**self.power + 1e-12).T
        return np.asarray(
            np.log(np.delete(odds, self.harmless, axis=0).max(axis=0) / odds[list(self.harmless)].max(axis=0))
        )

    def _mixed(self, readings: Readings) -> Floats:
        return np.asarray(sum(it * own for it, own in zip(self.weights, readings.probabilities, strict=True)))


def worst_sentences(margins: Floats, owners: Integers) -> tuple[Integers, Integers]:
    """The rows that have sentences, and the number of the sentence with the largest margin in each."""
    last = np.flatnonzero(np.diff(owners, append=-1))
    return owners[last], np.lexsort((margins, owners))[last]
