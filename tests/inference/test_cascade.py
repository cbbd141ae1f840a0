import pickle
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brickbat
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
            predict=lambda rows: read.append(len(rows)) or table.take(rows),
            said=np.array(labels)[table.chosen],
            first=table.probabilities[:, 0],
        )

    a, b, c = level("NOT", "OFF"), level("TIN", "UNT"), level("GRP", "IND", "OTH")
    cascade = Cascade((a, b, c), ("OFF", "TIN"))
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


def test_what_a_cascade_cannot_do_points_to_its_levels(joined, cli, save_csv, posts, tmp_path):
    data = save_csv(tmp_path / "posts.csv", posts(seed=1))
    for command in (
        ["evaluate", joined, data],
        ["export", joined, "--out", tmp_path / "export"],
        ["predict", joined, data, "--out", tmp_path / "out.csv", "--min-precision", 0.9],
    ):
        done = cli(*command)
        assert done.status == 2 and "levels" in done.err
    assert cli("evaluate", joined / "levels" / "1", data).status == 0
