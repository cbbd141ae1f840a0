from dataclasses import replace

import numpy as np

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.targets import Examples, Targets


def test_classes_shares_and_several_labels_are_one_thing():
    assert Targets.of([1, 0, 1], 3).counts() == [1, 2, 0]
    assert Targets.soft(np.array([[0.2, 0.8], [0.6, 0.4]]), exclusive=True).numbers.tolist() == [1, 0]
    several = Targets.named(replace(Corpus.of_texts("xyz", ["a|b", "?b", "a"]), names=("a", "b")), "ab")
    assert several.numbers.tolist() == [[1, 1], [0, -1], [1, 0]]
    assert (several.counts(), several.priors().tolist()) == ([1, 2, 1, 1], [2 / 3, 1 / 2])
    assert several.take([1]).choices.tolist() == [[[1, 0], [0, 0]]]


def test_the_gold_label_survives_beside_soft_shares():
    examples = Examples(["a"], Targets(np.array([[0.5, 0.5]]), np.array([1]))).plus(["b"], 0)
    assert (examples.of_class(1), examples.targets.shares.tolist()) == (["a"], [[0.5, 0.5], [1, 0]])
