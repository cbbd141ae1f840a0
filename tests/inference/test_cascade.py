import pickle
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brickbat
from brickbat.corpora.corpus import Corpus
from brickbat.inference.cascade import Cascade
from brickbat.stats.systems import Predictions

TEXTS = ["a lovely sunny day", "you idiot clown", "you idiot clown click win sale", ""]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, posts):
    folder = tmp_path_factory.mktemp("levels")
    second = posts(labels=("NOT", "SPAM"))
    second = replace(second, labels=tuple({"NOT": "RUDE"}.get(it, it) for it in second.labels))
    brickbat.train(posts(), folder / "a", members="words")
    brickbat.train(second, folder / "b", members="words")
    return folder / "a", folder / "b"


@pytest.fixture(scope="module")
def joined(runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cascade")
    assert brickbat.cascade(runs[0], "OFF", runs[1], out=folder) == ("NOT", "RUDE", "SPAM")
    return folder


def test_a_cascade_predicts_without_its_sources(runs, cli, tmp_path, read_csv):
    a, b = (shutil.copytree(it, tmp_path / it.name) for it in runs)
    assert cli("cascade", a, "off", b, "--out", tmp_path / "both").status == 0
    shutil.rmtree(a), shutil.rmtree(b)
    (tmp_path / "new.csv").write_text("\n".join(["text", *TEXTS[:3]]))
    assert cli("predict", tmp_path / "both", tmp_path / "new.csv", "--out", tmp_path / "out.csv").status == 0
    rows = read_csv(tmp_path / "out.csv")
    assert [row["prediction"] for row in rows] == ["NOT", "RUDE", "SPAM"]
    assert list(rows[0])[-3:] == ["p_NOT", "p_RUDE", "p_SPAM"]


def test_a_loaded_cascade_saves_and_pickles(joined, tmp_path):
    model = brickbat.load(joined)
    model.save(tmp_path)
    for again in (brickbat.load(tmp_path), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(again.predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert model.predict_proba([]).shape == (0, 3)


@given(st.integers(0, 10_000))
def test_the_prediction_follows_each_level_s_own_decision(seed):
    random, read = np.random.default_rng(seed), []

    def level(*labels):
        table = Predictions(*random.dirichlet(np.ones(len(labels)), (2, 40)))
        return SimpleNamespace(
            labels=labels,
            priors=table.leaning.mean(0),
            about=SimpleNamespace(counts=dict.fromkeys(labels, 9)),
            calibrated=True,
            predict=lambda rows, _: read.append(len(rows)) or table.take(rows),
            said=np.array(labels)[table.chosen],
            first=table.probabilities[:, 0],
        )

    a, b, c = level("NOT", "OFF"), level("TIN", "UNT"), level("GRP", "IND", "OTH")
    cascade = Cascade((a, b, c), ("OFF", "TIN"), ("NOT", "UNT", *c.labels), None, None)
    found = cascade.predict(list(range(40)))
    expected = np.where(a.said == "NOT", a.said, np.where(b.said == "UNT", b.said, c.said))
    assert np.array(cascade.labels)[found.chosen].tolist() == expected.tolist()
    assert np.allclose(found.probabilities.sum(axis=1), 1) and np.allclose(found.probabilities[:, 0], a.first)
    assert read == [40, (expected != "NOT").sum(), np.isin(expected, c.labels).sum()]


@pytest.mark.parametrize(
    ("steps", "out", "message"),
    [
        ("a b", "new", "a label between each two"),
        ("a OF b", "new", "Did you mean|Choose from: NOT, OFF"),
        ("a OFF a", "new", 'end in the label "NOT"'),
        ("a OFF absent", "new", "no such folder"),
        ("a OFF b", "a/model", "is a part of"),
    ],
)
def test_bad_steps_are_refused(runs, monkeypatch, steps, out, message):
    monkeypatch.chdir(runs[0].parent)
    with pytest.raises(brickbat.InputError, match=message):
        brickbat.cascade(*steps.split(), out=out)
    assert not (runs[0].parent / "new").exists()


def test_a_cascade_is_scored_as_deep_as_the_labels_go(joined, posts, cli, tmp_path):
    first = brickbat.evaluate(joined, posts(seed=1), min_precision=0.8)
    assert (first.f1, first.flagged.recall.value, first.reference) == ({"NOT": 1, "OFF": 1}, 1, None)
    leaves = Corpus.of_texts(TEXTS[:3], ["NOT", "RUDE", "RUDE"])
    assert brickbat.evaluate(joined, leaves).f1 == pytest.approx({"NOT": 1, "RUDE": 2 / 3, "SPAM": 0})
    with pytest.raises(brickbat.InputError, match="trained on all these rows"):
        brickbat.evaluate(joined, posts())
    with pytest.raises(brickbat.InputError, match="labelled the same posts"):
        brickbat.load(joined).flag(TEXTS, 0.8, "SPAM")
    assert "levels" in cli("export", joined, "--out", tmp_path / "export").err


def test_runs_on_the_same_posts_give_every_label_thresholds(posts, corpora, tmp_path):
    corpus = posts(400, ("NOT", "NOT", "OFF", "SPAM"))
    brickbat.train(corpus, tmp_path / "a", members="words", label_map={"OFF": "BAD", "SPAM": "BAD"})
    brickbat.train(corpus, tmp_path / "b", members="words", label_map={"NOT": ""})
    brickbat.cascade(tmp_path / "a", "BAD", tmp_path / "b", out=tmp_path / "both")
    new = posts(200, ("NOT", "NOT", "OFF", "SPAM"), seed=1)
    flags = brickbat.evaluate(tmp_path / "both", new, min_recall=0.9, flag="SPAM").flagged
    assert flags.recall.value >= 0.9 and flags.precision.value == 1
    assert brickbat.audit(tmp_path / "both", min_precision=0.9).labels == ("OFF", "SPAM")
    assert "## HateCheck" in (tmp_path / "both" / "README.md").read_text("utf-8")
    assert brickbat.load(tmp_path / "both").flag(["sale", "idiot", "kind"], flag_share=0.58).tolist() == [
        True,
        True,
        False,
    ]
