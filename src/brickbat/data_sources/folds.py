"""Stratified folds in which near-duplicates, and rows of one group, stay together."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from brickbat.arrays import Integers


def families(keys: Sequence[str], groups: Sequence[str] = ()) -> Integers:
    """A number for each row. Rows joined by any chain of equal keys or groups get the same one."""
    links = []
    for column, blank_is_a_value in ((keys, True), (groups, False)):
        first: dict[str, int] = {}
        links += [(row, first.setdefault(it, row)) for row, it in enumerate(column) if it or blank_is_a_value]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(keys), len(keys)))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


def assign_folds(labels: Integers, family: Integers, folds: int, seed: int) -> Integers:
    """Each row's fold. Families go, largest first, to the fold that most lacks their classes.

    scikit-learn's StratifiedGroupKFold has the same aim, and takes twenty times as long.
    """
    counts = np.zeros((family.max() + 1, labels.max() + 1))
    np.add.at(counts, (family, labels), 1)
    sizes = counts.sum(axis=1)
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
