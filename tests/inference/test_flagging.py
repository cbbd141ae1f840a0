import json
import shutil
from random import Random

import numpy as np
import pytest

import brickbat
from brickbat.corpora.corpus import Corpus
from brickbat.inference.flagging import PRECISION, RECALL, SHARE, Flagging, HeldOutRows, operating_points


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
        delivered += [(1 + it.threshold) / 2 for it in points[PRECISION] if it.target == 0.8]
    assert len(delivered) > 90 and np.mean(np.array(delivered) >= 0.8) > 0.93 and np.mean(delivered) < 0.88


def test_a_fold_is_measured_with_the_threshold_of_the_others():
    scores = np.repeat([0.9, 0.5, 0.9, 0.7], 100)
    positive = np.repeat([True, True, True, False], 100)
    point = operating_points(scores, positive, np.repeat([0, 1], 200), np.arange(400))[PRECISION][94]
    # The first fold would cut at 0.25, and so flags all of the second's negatives.
    assert (point.target, point.threshold, point.precision) == (
        0.95,
        pytest.approx(0.8),
        pytest.approx(2 / 3, 1e-3),
    )


def test_a_precision_out_of_reach_is_refused_with_the_best_there_is():
    gold, even = np.arange(200) % 2, np.full((200, 2), 0.5)
    flagging = Flagging.measure(
        ("a", "b"), ("b",), HeldOutRows(even, gold, np.arange(200) % 5, np.arange(200), "out of fold")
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


def test_a_recall_and_a_share_hold_on_new_rows():
    """As above, so flagging from t catches 1 - t * t of the positives, and flags 1 - t of the rows."""
    random, rows, recalls, shares = np.random.default_rng(0), np.arange(600), [], []
    for _ in range(100):
        scores = random.random(600)
        points = operating_points(scores, random.random(600) < scores, rows % 5, rows)
        recalls += [1 - it.threshold**2 for it in points[RECALL] if it.target == 0.9]
        shares += [1 - it.threshold for it in points[SHARE] if it.target == 0.1]
    assert np.mean(np.array(recalls) >= 0.9) > 0.93 and len(recalls) == 100 and np.mean(recalls) < 0.95
    assert np.mean(np.array(shares) <= 0.1) > 0.93 and len(shares) == 100 and np.mean(shares) > 0.07


@pytest.fixture(scope="module")
def noisy():
    """Rare words let a model learn its rows by heart, and the commoner ones hint at the label."""

    def make(rows, seed):
        random = Random(seed)
        labels = random.choices(["NOT", "OFF"], [2, 1], k=rows)
        hints = {"NOT": range(60), "OFF": range(15, 75)}
        words = ([*random.choices(hints[it], k=2), *random.sample(range(100, 3000), 6)] for it in labels)
        return Corpus.of_texts([" ".join(f"w{word}" for word in it) for it in words], labels)

    return make


def test_the_thresholds_of_a_run_and_its_export_hold_on_new_rows(noisy, tmp_path):
    run = brickbat.train(noisy(2000, 0), tmp_path / "run", members="words", jobs=1).folder
    for model in (run, brickbat.export(run, tmp_path / "small", "words").folder):
        aims = {"min_precision": 0.6, "min_recall": 0.8, "flag_share": 0.1}
        found = [brickbat.evaluate(model, noisy(4000, 1), **{aim: it}).flagged for aim, it in aims.items()]
        assert found[0].precision.value >= 0.6 and found[0].recall.value > 0.15
        assert 0.8 <= found[1].recall.value < 0.97
        assert brickbat.evaluate(model, noisy(4000, 1), min_recall=0.3).flagged.recall.value >= 0.3
        assert 0.02 < found[2].share_picked <= 0.1


def test_aims_combine(run):
    flagging = brickbat.load(run).model_.flagging
    assert flagging.at(0.5, (), 0.1, 0.3).point == flagging.at(flag_share=0.3).point


def test_a_queue_that_overflows_is_reported(run, cli, tmp_path):
    (tmp_path / "bad.txt").write_text("".join(f"idiot moron clown {'idiot ' * n}\n" for n in range(30)))
    done = cli(
        "predict", run, tmp_path / "bad.txt", "--out", "-", "--flag-share", 0.4, "--keep", "flagged,p_off"
    )
    assert done.out.splitlines()[0] == "flagged,p_OFF"
    assert "Flagged 30 of 30 rows" in done.err and "more than --flag-share" in done.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--min-precision 90", "such as 0.9"),
        ("--flag-share 5", "such as 0.05"),
        ("--min-recall 1", "or less"),
        ("--flag-share 0.001", "or more"),
        ("--min-recall 0.9 --flag-share 10%", "cannot be had"),
        ("--keep text,predicton", 'Did you mean "prediction"'),
        ("--flag OFF", "Add --min-precision"),
        ("--min-precision 0.9 --flag rude", "NOT, OFF, SPAM"),
        ("--min-precision 0.9 --flag NOT --flag OFF", "Name one label"),
    ],
)
def test_refusals(run, cli, new_posts, tmp_path, arguments, words):
    done = cli("predict", run, new_posts, "--out", tmp_path / "out.csv", *arguments.split())
    assert (done.status, words in done.err, (tmp_path / "out.csv").exists()) == (2, True, False), done.err
