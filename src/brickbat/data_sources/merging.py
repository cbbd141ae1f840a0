"""Extra corpora, merged fold by fold and without leaks."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from brickbat.arrays import Integers
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.folds import assign_folds
from brickbat.text.keys import duplicate_keys


@dataclass(frozen=True)
class Extra:
    """An extra corpus that already has the target's labels."""

    corpus: Corpus
    keys: list[str]
    labels: Integers

    @classmethod
    def of(cls, corpus: Corpus, labels: tuple[str, ...]) -> "Extra":
        numbers = np.array([labels.index(label) for label in corpus.labels], dtype=np.int64)
        return cls(corpus, duplicate_keys(corpus.texts), numbers)

    def split(self, folds: int, seed: int) -> Integers:
        """As in Kovács et al., an extra corpus has folds too, and each unit leaves one of them out."""
        if not len(self.labels):
            return self.labels
        return assign_folds(self.labels, np.arange(len(self.labels)), folds, seed)

    def without_leaks(self, offered: Integers, forbidden: Container[str]) -> list[int]:
        return [row for row in offered.tolist() if self.keys[row] not in forbidden]
