"""Stratified folds in which near-duplicates, and rows of one group, stay together."""

import numpy as np

from brickbat.arrays import Integers
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_sets import NO, YES


def families(corpus: Corpus) -> Integers:
    """A number for each row. Rows joined by any chain of near-duplicates or groups get the same one."""
    parent = list(range(len(corpus)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = row = parent[parent[row]]
        return row

    for column in (corpus.keys, corpus.groups):
        first: dict[str, int] = {}
        for row, value in enumerate(column):
            if value and first.setdefault(value, row) != row:
                low, high = sorted((root(row), root(first[value])))
                parent[high] = low
    return np.unique(
        np.array([root(row) for row in range(len(parent))], dtype=np.int64), return_inverse=True
    )[1]


def assign_folds(gold: Integers, family: Integers, folds: int, seed: int) -> Integers:
    """Each row's fold. Families go, largest first, to the fold that most lacks their classes.

    scikit-learn's StratifiedGroupKFold has the same aim, and takes twenty times as long.
    """
    # Each of several labels counts as two classes. The rarest weigh most, as in iterative stratification.
    classes = (
        gold[:, None] == np.arange(gold.max() + 1) if gold.ndim == 1 else np.hstack([gold == YES, gold == NO])
    )
    counts, sizes = np.zeros((family.max() + 1, classes.shape[1])), np.bincount(family)
    rows_in, columns = np.nonzero(classes)
    np.add.at(counts, (family[rows_in], columns), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    order = np.random.default_rng(seed).permutation(len(counts))
    load = np.zeros((folds, counts.shape[1]))
    rows = np.zeros(folds)
    fold_of = np.empty(len(counts), dtype=np.int64)
    for number in order[np.argsort(-sizes[order], kind="stable")]:
        # Among equal folds, the one with the fewest rows.
        fold_of[number] = fold = (load @ shares[number] + 1e-15 * rows).argmin()
        load[fold] += shares[number]
        rows[fold] += sizes[number]
    return fold_of[family]
