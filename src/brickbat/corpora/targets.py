"""What is known of each row's labels, as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from brickbat.arrays import Booleans, Floats, Integers
from brickbat.corpora.corpus import Corpus


@dataclass(frozen=True)
class Targets:
    """A rows x labels matrix of shares. One label a row, votes and a teacher's probabilities are all this."""

    #: NaN is unknown, and gives no loss and no score.
    shares: Floats
    #: Whether a row's shares add up to 1. Otherwise each label stands alone.
    exclusive: bool = True

    @classmethod
    def of(cls, numbers: ArrayLike, classes: int) -> "Targets":
        """One class a row, by its number."""
        return cls(np.eye(classes)[np.asarray(numbers, dtype=int)])

    @classmethod
    def named(cls, corpus: Corpus, labels: Sequence[str]) -> "Targets":
        """A corpus's labels in the columns of `labels`. All is unknown of a corpus that has none."""
        if not corpus.labels:
            return cls(np.full((len(corpus), len(labels)), np.nan))
        number = {label: index for index, label in enumerate(labels)}
        return cls.of([number[label] for label in corpus.labels], len(labels))

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def classes(self) -> int:
        return int(self.shares.shape[1])

    @property
    def known(self) -> Booleans:
        return ~np.isnan(self.shares)

    @cached_property
    def numbers(self) -> Integers:
        """The class with the largest share, for each row."""
        assert self.exclusive and self.known.all()
        return np.asarray(self.shares.argmax(axis=1))

    def counts(self) -> list[int]:
        """The rows that have each label."""
        rows = (
            np.bincount(self.numbers, minlength=self.classes)
            if self.exclusive
            else (self.shares >= 0.5).sum(axis=0)
        )
        return list(map(int, rows))

    def take(self, rows: ArrayLike) -> "Targets":
        return replace(self, shares=self.shares[np.asarray(rows)] if np.size(rows) else self.shares[:0])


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
        shares = np.concatenate([self.targets.shares, other.targets.shares])
        return Examples((*self.texts, *other.texts), replace(self.targets, shares=shares))

    def take(self, rows: Iterable[int]) -> "Examples":
        chosen = list(rows)
        return Examples(tuple(self.texts[row] for row in chosen), self.targets.take(chosen))

    def of_class(self, number: int) -> list[str]:
        return list(compress(self.texts, self.targets.numbers == number))

    def plus(self, texts: Sequence[str], number: int) -> "Examples":
        return self + Examples.labelled(texts, [number] * len(texts), self.targets.classes)
