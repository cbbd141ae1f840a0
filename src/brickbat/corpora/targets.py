"""What is known of each row's labels, as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from brickbat.arrays import Booleans, Floats, Integers, normalise
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_sets import NO, UNKNOWN, YES, answers


@dataclass(frozen=True)
class Targets:
    """A rows x labels matrix of shares. One label a row, votes and a teacher's probabilities are all this."""

    #: NaN is unknown, and gives no loss and no score.
    shares: Floats
    #: The gold answers: each row's class, or for several labels a row of YES, NO and UNKNOWN.
    numbers: Integers

    @classmethod
    def of(cls, numbers: ArrayLike, classes: int) -> "Targets":
        """With no doubt: the shares are the answers."""
        gold = np.asarray(numbers, dtype=int)
        return cls(np.eye(classes)[gold] if gold.ndim == 1 else np.where(gold == UNKNOWN, np.nan, gold), gold)

    @classmethod
    def soft(cls, shares: Floats, exclusive: bool) -> "Targets":
        """The largest share is the answer, or each share of a half or more."""
        return cls(
            shares, shares.argmax(axis=1) if exclusive else np.where(np.isnan(shares), UNKNOWN, shares >= 0.5)
        )

    @classmethod
    def named(cls, corpus: Corpus, labels: Sequence[str]) -> "Targets":
        """A labelled corpus's labels, in the columns of `labels`."""
        distinct = {label: index for index, label in enumerate(dict.fromkeys(corpus.labels))}
        found = [labels.index(it) if corpus.exclusive else answers(it, labels) for it in distinct]
        targets = cls.of(np.array(found)[[distinct[label] for label in corpus.labels]], len(labels))
        if any(corpus.shares):
            soft = np.array([[own.get(label, np.nan) for label in labels] for own in corpus.shares])
            shares = np.where(np.isnan(soft), targets.shares, soft)
            return replace(targets, shares=normalise(shares) if corpus.exclusive else shares)
        return targets

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def exclusive(self) -> bool:
        """Whether a row's shares add up to 1. Otherwise each label stands alone."""
        return self.numbers.ndim == 1

    @property
    def classes(self) -> int:
        return int(self.shares.shape[1])

    @property
    def options(self) -> int:
        return self.classes * (1 if self.exclusive else 2)

    @property
    def choices(self) -> Floats:
        """The shares as members learn them: (rows, choices, options), and all 0 where nothing is known.

        Classes are the options of one choice. Each of several labels is a choice between no and yes.
        """
        return self.shares[:, None] if self.exclusive else np.nan_to_num(sides(self.shares))

    def counts(self) -> list[int]:
        """The rows of each option of `choices`, in one list."""
        if self.exclusive:
            return list(np.bincount(self.numbers, minlength=self.classes).tolist())
        return [int((own == answer).sum()) for own in self.numbers.T for answer in (NO, YES)]

    def priors(self) -> Floats:
        """Each label's share of the rows, never quite 0."""
        rows = np.maximum(self.counts(), 1.0)
        return normalise(rows) if self.exclusive else normalise(rows.reshape(-1, 2))[:, YES]

    def take(self, rows: ArrayLike) -> "Targets":
        chosen = np.asarray(rows) if np.size(rows) else slice(0)
        return Targets(self.shares[chosen], self.numbers[chosen])


def sides(shares: Floats) -> Floats:
    """Each share as those of no and yes, in a new last axis."""
    return np.stack([1 - shares, shares], axis=-1)


def has(numbers: Integers, columns: Sequence[int]) -> Booleans:
    """The rows whose gold or predicted answers hold any of these labels."""
    return np.isin(numbers, columns) if numbers.ndim == 1 else (numbers[:, columns] == YES).any(axis=1)


def knows(gold: Integers, columns: Sequence[int]) -> Booleans:
    """The rows on which all these labels can be scored. Those that show just one would all be positive."""
    return np.ones(len(gold), bool) if gold.ndim == 1 else (gold[:, columns] != UNKNOWN).all(axis=1)


@dataclass(frozen=True)
class Examples:
    """Texts and their targets."""

    texts: Sequence[str]
    targets: Targets

    @classmethod
    def labelled(cls, texts: Sequence[str], numbers: ArrayLike, classes: int) -> "Examples":
        return cls(tuple(texts), Targets.of(numbers, classes))

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: "Examples") -> "Examples":
        ours, theirs = self.targets, other.targets
        joined = Targets(
            np.vstack([ours.shares, theirs.shares]), np.concatenate([ours.numbers, theirs.numbers])
        )
        return Examples((*self.texts, *other.texts), joined)

    def take(self, rows: Iterable[int]) -> "Examples":
        chosen = list(rows)
        return Examples(tuple(self.texts[row] for row in chosen), self.targets.take(chosen))

    def of_class(self, number: int) -> list[str]:
        return list(compress(self.texts, self.targets.numbers == number))

    def plus(self, texts: Sequence[str], number: int) -> "Examples":
        return self + Examples.labelled(texts, [number] * len(texts), self.targets.classes)
