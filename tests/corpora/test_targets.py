import numpy as np

from brickbat.corpora.targets import Examples, Targets
from brickbat.members.member import Lesson


def test_shares_stand_for_labels_votes_and_several_labels_a_row():
    assert Targets.of([1, 0, 1], 3).counts() == [1, 2, 0]
    assert Targets(np.array([[0.2, 0.8], [0.6, 0.4]])).numbers.tolist() == [1, 0]
    several = Targets(np.array([[1, 1], [0, np.nan], [1, 0]]), exclusive=False)
    assert (several.counts(), several.take([1]).known.tolist()) == ([2, 1], [[True, False]])


def test_an_unknown_cell_gives_no_loss():
    examples = Examples(["a", "b"], Targets(np.array([[np.nan, np.nan], [0, 1]])))
    assert Lesson(examples).weighted_targets().tolist() == [[0, 0], [0, 1]]
