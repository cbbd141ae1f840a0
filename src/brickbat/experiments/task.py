"""A training corpus and its test set, checked and cleared of overlap."""

from dataclasses import dataclass, replace

import numpy as np

from brickbat.arrays import Integers
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.file_corpus import count_rows
from brickbat.data_sources.folds import assign_folds, families
from brickbat.errors import InputError
from brickbat.text.keys import duplicate_keys


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    labels: tuple[str, ...]
    gold: Integers
    keys: list[str]
    family: Integers
    test: Corpus | None
    #: None where the test set has no labels. Only scoring reads it.
    test_gold: Integers | None
    test_keys: frozenset[str]
    dropped: int

    @classmethod
    def of(cls, corpus: Corpus, test: Corpus | None = None) -> "Task":
        """Training rows that match a test row are dropped. The test set stays whole."""
        labels = tuple(corpus.counts())
        _check_labels(corpus, labels, test)
        test_keys = frozenset(duplicate_keys(test.texts) if test else ())
        keys = duplicate_keys(corpus.texts)
        rows = [row for row, key in enumerate(keys) if key not in test_keys]
        if test and not rows:
            raise InputError(
                f"{corpus.name}: every row is also in the test set {test.name}. Give another --test."
            )
        kept, keys = corpus.take(rows), [keys[row] for row in rows]
        test_gold = _numbers(test, labels) if test and test.labels else None
        family = families(keys, kept.groups)
        return cls(
            kept,
            labels,
            _numbers(kept, labels),
            keys,
            family,
            test,
            test_gold,
            test_keys,
            len(corpus) - len(kept),
        )

    @property
    def classes(self) -> int:
        return len(self.labels)

    def without_test(self) -> "Task":
        """For searches, which must never see the test set. Its rows still stay out of training."""
        return replace(self, test=None, test_gold=None)

    def folds(self, count: int, seed: int) -> Integers:
        for number, label in enumerate(self.labels):
            own = self.family[self.gold == number]
            if (distinct := len(np.unique(own))) < count:
                left = " once the rows that match the test set are dropped" if self.dropped else ""
                joined = f", which are {distinct} once near-duplicates and groups are joined" * (
                    distinct < len(own)
                )
                fewer = f"use --folds {distinct}, " * (distinct > 1)
                raise InputError(
                    f'{self.corpus.name}: the class "{label}" has {count_rows(len(own))}{left}{joined}. '
                    f"That is too few for {count} folds: {fewer}add rows, or merge it with another class."
                )
        return assign_folds(self.gold, self.family, count, seed)

    def notes(self) -> list[str]:
        notes = [*self.corpus.notes, *(self.test.notes if self.test else ())]
        if self.dropped:
            notes.append(f"Training rows dropped because they match a test row: {self.dropped:,}.")
        if self.test and self.test_gold is None:
            notes.append(f"{self.test.name} has no labels, so it gets predictions and no scores.")
        return notes


def _numbers(corpus: Corpus, labels: tuple[str, ...]) -> Integers:
    number = {label: index for index, label in enumerate(labels)}
    return np.array([number[label] for label in corpus.labels], dtype=np.int64)


def _check_labels(corpus: Corpus, labels: tuple[str, ...], test: Corpus | None) -> None:
    if len(labels) < 2:
        found = f'only one class, "{labels[0]}"' if labels else "no labels"
        raise InputError(
            f"{corpus.name} has {found}. Add rows of another class, or name another column with --label."
        )
    for row, label in enumerate(test.labels if test else ()):
        if test and label not in labels:
            raise InputError(
                f'{test.name}, id {test.ids[row]}: the label "{label}" is not among the training labels '
                f"({', '.join(labels)}). Correct it, or add training rows of that class."
            )
