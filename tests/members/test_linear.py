import numpy as np
import pytest

from brickbat.corpora.targets import Examples
from brickbat.errors import BrickbatError
from brickbat.members.member import Lesson
from brickbat.members.spec import member


def test_a_fit_that_does_not_converge_says_so(posts, monkeypatch):
    monkeypatch.setattr("brickbat.members.linear._MOST_STEPS", 2)
    with pytest.raises(BrickbatError, match="did not converge"):
        member("linear").fit(Lesson(Examples.labelled(posts().texts, np.arange(120) % 3, 3)))


def test_many_classes_get_fewer_features_each(posts, monkeypatch):
    monkeypatch.setattr("brickbat.members.linear._MOST_WEIGHTS", 4000)
    (model,) = member("linear").fit(Lesson(Examples.labelled(posts().texts, np.arange(120) % 40, 40))).models
    assert model.weights.shape == (100, 40)


@pytest.mark.parametrize("name", ["linear", "fasttext", "words"])
def test_emoji_count(name):
    texts = [f"this is for you {emoji} {number}" for number in range(30) for emoji in "😊🖕"]
    trained = member(name).fit(Lesson(Examples.labelled(texts, [0, 1] * 30, 2)))
    assert trained.predict_proba(["😊", "🖕"]).argmax(axis=1).tolist() == [0, 1]
