"""A training corpus and its test set, checked and cleared of overlap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brickbat.arrays import Integers
from brickbat.corpora.check import large_group, one_sided
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import assign_folds, families
from brickbat.corpora.label_maps import map_labels
from brickbat.corpora.label_sets import NO, YES
from brickbat.corpora.loading import Source, load_data
from brickbat.corpora.overlap import Barred
from brickbat.corpora.targets import Targets, has
from brickbat.errors import InputError
from brickbat.notes import Note, count_rows
from brickbat.stats.estimates import Estimate, macro_f1, score
from brickbat.stats.systems import Comparison, Predictions, System
from brickbat.tables.options import AUTOMATIC, ReadOptions


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    labels: tuple[str, ...]
    targets: Targets
    family: Integers
    test: Corpus | None
    #: Only scoring reads them. None where the test set has no labels.
    test_gold: Integers | None
    #: The test rows, which stay out of training even where `test` is put away.
    barred: Barred
    dropped: int

    @classmethod
    def of(cls, corpus: Corpus, test: Corpus | None = None) -> "Task":
        """Training rows that match a test row, or share its group, are dropped. The test set stays whole."""
        labels, barred = tuple(corpus.counts()), Barred.of(test)
        if test and test.labels and (corpus.names or test.names):
            test = map_labels(test, corpus)
        _check_labels(corpus, labels, test)
        kept = barred.removed_from(corpus)
        if test and not kept:
            raise InputError(
                f"{corpus.name}: every row is also in the test set {test.name}, or in one of its groups. "
                "Give another --test."
            )
        test_gold = Targets.named(test, labels).numbers if test and test.labels else None
        return cls(
            kept,
            labels,
            Targets.named(kept, labels),
            families(kept),
            test,
            test_gold,
            barred,
            len(corpus) - len(kept),
        )

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def gold(self) -> Integers:
        return self.targets.numbers

    @cached_property
    def test_family(self) -> Integers | None:
        return families(self.test) if self.test else None

    def without_test(self) -> "Task":
        """For searches, which must never see the test set."""
        return replace(self, test=None, test_gold=None)

    def estimate(self, system: System) -> Estimate:
        """A system's macro-F1 on the test set, or else out of fold."""
        if self.test_gold is None:
            return macro_f1(self.gold, system.predictions("oof"), self.classes, self.family)
        return macro_f1(self.test_gold, system.predictions("test"), self.classes, self.test_family)

    def compare(self, systems: Sequence[System]) -> Comparison:
        priors = self.targets.priors()
        usual = Predictions(priors[None], priors[None], self.targets.exclusive).chosen
        splits = {"oof": self.gold, "test": self.test_gold}
        majority = {
            split: score(gold, usual.repeat(len(gold), axis=0), self.classes).macro_f1
            for split, gold in splits.items()
            if gold is not None
        }
        return replace(Comparison.of(systems, self.test_gold, self.test_family), majority=majority)

    def folds(self, count: int, seed: int) -> Integers:
        kinds = {f'the class "{it}" has': has(self.gold, [n]) for n, it in enumerate(self.labels)}
        if not self.targets.exclusive:
            sides = ((YES, "is on"), (NO, "is known to be absent from"))
            kinds = {
                f'the label "{it}" {verb}': self.gold[:, n] == answer
                for n, it in enumerate(self.labels)
                for answer, verb in sides
            }
        for kind, rows in kinds.items():
            own = self.family[rows]
            if (distinct := len(np.unique(own))) < count:
                left = " once the rows that match the test set are dropped" if self.dropped else ""
                joined = f", which are {distinct} once near-duplicates and groups are joined"
                joined = joined if distinct < len(own) else ""
                fewer = f"use --folds {distinct}, " * (distinct > 1)
                raise InputError(
                    f"{self.corpus.name}: {kind} {count_rows(len(own))}{left}{joined}. "
                    f"That is too few for {count} folds: {fewer}add rows, or merge it with another."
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
    if not corpus.exclusive:
        for finding in one_sided(corpus):
            raise InputError(f"{corpus.name}: {finding.message}")
        return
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
