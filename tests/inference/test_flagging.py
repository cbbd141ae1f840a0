import json
import shutil

import numpy as np
import pytest

import brickbat
from brickbat.inference.flagging import Flagging, operating_points


@pytest.fixture(scope="module")
def run(tmp_path_factory, posts):
    corpus, folder = posts(240, ("NOT", "NOT", "OFF", "SPAM")), tmp_path_factory.mktemp("run")
    return brickbat.train(corpus, folder, test=posts(40, seed=1), members="words", jobs=1).folder


@pytest.fixture
def new_posts(tmp_path):
    (tmp_path / "new.csv").write_text("text,flagged\nyou idiot,a\na sunny day,b\nclick this sale,c\n")
    return tmp_path / "new.csv"


@pytest.mark.parametrize("copies", [1, 5])
def test_a_threshold_keeps_its_precision_on_new_rows(copies):
    """A score is the chance of a positive here, so flagging from t has the precision (1 + t) / 2."""
    random, family = np.random.default_rng(0), np.arange(600).repeat(copies)
    delivered = []
    for _ in range(100):
        scores = random.random(600)
        points = operating_points(scores[family], (random.random(600) < scores)[family], family % 5, family)
        delivered += [(1 + it.threshold) / 2 for it in points if it.target == 0.8]
    assert len(delivered) > 90 and np.mean(np.array(delivered) >= 0.8) > 0.93 and np.mean(delivered) < 0.88


def test_a_fold_is_measured_with_the_threshold_of_the_others():
    scores = np.repeat([0.9, 0.5, 0.9, 0.7], 100)
    positive = np.repeat([True, True, True, False], 100)
    point = operating_points(scores, positive, np.repeat([0, 1], 200), np.arange(400))[94]
    # The first fold would cut at 0.25, and so flags all of the second's negatives.
    assert (point.target, point.threshold, point.precision) == (
        0.95,
        pytest.approx(0.8),
        pytest.approx(2 / 3, 1e-3),
    )


def test_a_precision_out_of_reach_is_refused_with_the_best_there_is():
    gold, even = np.arange(200) % 2, np.full((200, 2), 0.5)
    flagging = Flagging.measure(
        ("a", "b"), ("b",), even, gold, np.arange(200) % 5, np.arange(200), "out of fold"
    )
    assert flagging.at(0.395).point.target == 0.4
    with pytest.raises(brickbat.InputError, match=r"Give 0\.42 or less"):
        flagging.at(0.9)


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
