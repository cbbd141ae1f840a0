import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import assign_folds, families


def test_keys_and_groups_chain_into_families():
    found = families(Corpus.of_texts(["a", "b", "B!", "c", "d", "e"], groups=["x", "x", "", "", "y", ""]))
    assert found[0] == found[1] == found[2]
    assert len({found[0], *found[3:]}) == 4


@given(st.lists(st.integers(5, 60), min_size=2, max_size=5), st.integers(2, 5), st.integers(0, 99))
def test_single_rows_are_stratified_to_within_one(sizes, count, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = assign_folds(labels, np.arange(len(labels)), count, seed)
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(folds[labels == label], minlength=count)) <= 1


@given(st.integers(0, 999))
def test_a_family_shares_a_fold_and_folds_stay_even(seed):
    random = np.random.default_rng(seed)
    family = np.unique(random.integers(0, 200, 600), return_inverse=True)[1]
    labels = (random.random(600) < 0.2).astype(int)
    folds = assign_folds(labels, family, 5, seed)
    assert all(len(set(folds[family == number])) == 1 for number in set(family))
    assert np.ptp(np.bincount(folds[labels == 1])) <= 3
    assert np.ptp(np.bincount(folds)) <= 12


def test_each_seed_draws_new_folds():
    labels, family = np.arange(100) % 2, np.arange(100)
    first, again, second = (assign_folds(labels, family, 5, seed) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first == second).mean() < 0.4
