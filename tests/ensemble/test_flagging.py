import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

import brickbat
from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.harm import harmful_labels
from brickbat.ensemble.operating_points import operating_points


@pytest.fixture(scope="module")
def run(tmp_path_factory, posts):
    corpus, folder = posts(240, ("NOT", "NOT", "OFF", "SPAM")), tmp_path_factory.mktemp("run")
    return brickbat.train(corpus, folder, test=posts(40, seed=1), members="words", jobs=1).folder


@pytest.fixture
def new_posts(tmp_path):
    (tmp_path / "new.csv").write_text("text,flagged\nyou idiot,a\na sunny day,b\nclick this sale,c\n")
    return tmp_path / "new.csv"


def test_a_threshold_has_the_most_recall_at_its_precision():
    random = np.random.default_rng(0)
    scores = random.random(3000).round(2)
    positive = random.random(3000) < scores
    precision, recall, _ = precision_recall_curve(positive, scores)
    for point in operating_points(scores, positive, np.arange(3000) % 5)[59:95:5]:
        flagged = scores >= point.threshold
        assert positive[flagged].mean() >= point.target
        assert flagged[positive].mean() == pytest.approx(recall[precision >= point.target].max())
        assert point.precision == pytest.approx(point.target, abs=0.03)


def test_a_fold_is_measured_with_the_threshold_of_the_others():
    scores = np.repeat([0.9, 0.5, 0.9, 0.7], 20)
    positive = np.repeat([True, True, True, False], 20)
    point = operating_points(scores, positive, np.repeat([0, 1], 40))[-1]
    # The first fold would cut at 0.25, and so flags all of the second's negatives.
    assert (point.target, point.threshold, point.precision) == (
        1,
        pytest.approx(0.8),
        pytest.approx(2 / 3, 1e-3),
    )


def test_a_precision_out_of_reach_is_refused_with_the_best_there_is():
    gold, even = np.arange(200) % 2, np.full((200, 2), 0.5)
    flagging = Flagging.measure(("a", "b"), ("b",), even, gold, np.arange(200) % 5, "out of fold")
    assert flagging.at(0.495).point.target == 0.5
    with pytest.raises(brickbat.InputError, match=r"Give 0\.5 or less"):
        flagging.at(0.9)


@pytest.mark.parametrize(
    ("labels", "meanings", "harmful"),
    [
        (("0", "1", "2"), {"0": ["hate", "offensive"], "1": ["offensive"], "2": ["harmless"]}, ("0", "1")),
        (("TIN", "UNT"), {"TIN": ["offensive"], "UNT": ["offensive"]}, ()),
        (("Hate", "non-hate"), {}, ("Hate",)),
        (("fine", "not fine"), {}, ("not fine",)),
    ],
)
def test_which_labels_are_harmful(labels, meanings, harmful):
    assert harmful_labels(labels, meanings, bland=0) == harmful


@pytest.mark.parametrize(
    ("more", "flagged"), [((), [True, False, True]), (("--flag", "off"), [True, False, False])]
)
def test_the_model_alone_flags(run, cli, new_posts, tmp_path, more, flagged):
    model, out = shutil.copytree(run / "model", tmp_path / "copy"), tmp_path / "out.jsonl"
    done = cli("predict", model, new_posts, "--out", out, "--min-precision", "0.9", *more)
    rows = list(map(json.loads, out.read_text().splitlines()))
    assert [(row["flagged"], row["input_flagged"]) for row in rows] == list(zip(flagged, "abc", strict=True))
    assert all(word in done.err for word in ("OFF", "out of fold", "recall"))
    assert brickbat.load(model).flag([row["text"] for row in rows], 0.9, more[1:]).tolist() == flagged


def test_an_export_does_not_borrow_its_teacher_s_thresholds(run, cli, new_posts, tmp_path):
    student = brickbat.export(run, tmp_path / "small", "words").folder
    done = cli("predict", student, new_posts, "--out", "-", "--min-precision", "0.9")
    assert (done.status, done.out, "run's own model" in done.err) == (2, "", True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--min-precision 90", "such as 0.9"),
        ("--flag OFF", "Add --min-precision"),
        ("--min-precision 0.9 --flag rude", "NOT, OFF, SPAM"),
        ("--min-precision 0.9 --flag NOT --flag OFF", "Name one label"),
    ],
)
def test_refusals(run, cli, new_posts, tmp_path, arguments, words):
    done = cli("predict", run, new_posts, "--out", tmp_path / "out.csv", *arguments.split())
    assert (done.status, words in done.err, (tmp_path / "out.csv").exists()) == (2, True, False), done.err
