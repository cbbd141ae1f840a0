"""A training corpus and its test set, checked and cleared of overlap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brickbat.arrays import Integers
from brickbat.corpora.check import large_group
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import assign_folds, families
from brickbat.corpora.loading import Source, load_data
from brickbat.corpora.overlap import Barred
from brickbat.corpora.targets import Targets
from brickbat.errors import InputError
from brickbat.notes import Note, count_rows
from brickbat.stats.estimates import Estimate, macro_f1
from brickbat.stats.systems import Comparison, System
from brickbat.tables.options import AUTOMATIC, ReadOptions


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    labels: tuple[str, ...]
    targets: Targets
    family: Integers
    test: Corpus | None
    #: Only scoring reads them.
    test_targets: Targets
    #: The test rows, which stay out of training even where `test` is put away.
    barred: Barred
    dropped: int

    @classmethod
    def of(cls, corpus: Corpus, test: Corpus | None = None) -> "Task":
        """Training rows that match a test row, or share its group, are dropped. The test set stays whole."""
        labels, barred = tuple(corpus.counts()), Barred.of(test)
        _check_labels(corpus, labels, test)
        kept = barred.removed_from(corpus)
        if test and not kept:
            raise InputError(
                f"{corpus.name}: every row is also in the test set {test.name}, or in one of its groups. "
                "Give another --test."
            )
        targets, test_targets = (Targets.named(it, labels) for it in (kept, test or corpus.take(())))
        return cls(kept, labels, targets, families(kept), test, test_targets, barred, len(corpus) - len(kept))

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def gold(self) -> Integers:
        return self.targets.numbers

    @property
    def test_gold(self) -> Integers | None:
        return self.test_targets.numbers if self.test and self.test_targets.known.all() else None

    @cached_property
    def test_family(self) -> Integers | None:
        return families(self.test) if self.test else None

    def without_test(self) -> "Task":
        """For searches, which must never see the test set."""
        return replace(self, test=None, test_targets=self.test_targets.take(()))

    def estimate(self, system: System) -> Estimate:
        """A system's macro-F1 on the test set, or else out of fold."""
        if self.test_gold is None:
            return macro_f1(self.gold, system.predictions("oof"), self.classes, self.family)
        return macro_f1(self.test_gold, system.predictions("test"), self.classes, self.test_family)

    def compare(self, systems: Sequence[System]) -> Comparison:
        return Comparison.of(systems, self.test_gold, self.test_family)

    def folds(self, count: int, seed: int) -> Integers:
        for number, label in enumerate(self.labels):
            own = self.family[self.gold == number]
            if (distinct := len(np.unique(own))) < count:
                left = " once the rows that match the test set are dropped" if self.dropped else ""
                joined = f", which are {distinct} once near-duplicates and groups are joined"
                joined = joined if distinct < len(own) else ""
                fewer = f"use --folds {distinct}, " * (distinct > 1)
                raise InputError(
                    f'{self.corpus.name}: the class "{label}" has {count_rows(len(own))}{left}{joined}. '
                    f"That is too few for {count} folds: {fewer}add rows, or merge it with another class."
                )
        for finding in large_group(self.corpus, count):
            raise InputError(f"{self.corpus.name}: {finding.message}")
        return assign_folds(self.gold, self.family, count, seed)

    def notes(self) -> list[Note]:
        notes = [*self.corpus.notes, *(self.test.notes if self.test else ())]
        if self.dropped:
            grouping = " or share a group with one" * bool(self.barred.groups)
            notes.append(
                Note(f"Training rows dropped because they match a test row{grouping}: {self.dropped:,}.")
            )
        if self.test and self.test_gold is None:
            notes.append(Note(f"{self.test.name} has no labels, so it gets predictions and no scores."))
        return list(dict.fromkeys(notes))


def load_task(data: Source, test: Source | None = None, options: ReadOptions = AUTOMATIC) -> Task:
    loaded = load_data(data, test, options)
    return Task.of(loaded.training, loaded.test)


def _check_labels(corpus: Corpus, labels: tuple[str, ...], test: Corpus | None) -> None:
    if len(labels) < 2:
        found = f'only one class, "{labels[0]}"' if labels else "no labels"
        raise InputError(
            f"{corpus.name} has {found}. Add rows of another class, or name another column with --label."
        )
    for row, label in enumerate(test.labels if test else ()):
        if test and label not in labels:
            scope = "" if test.name == f"{corpus.name}:test" else test.name
            raise InputError(
                f'{test.name}, id {test.ids[row]}: the label "{label}" is not among the training labels '
                f"({', '.join(labels)}). Correct it, or to leave its rows unscored, add "
                f"{ReadOptions(scope=scope).typed('label-map', f'{label}=')}"
            )
