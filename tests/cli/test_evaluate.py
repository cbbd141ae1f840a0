import json
from dataclasses import replace

import pytest
from sklearn.metrics import f1_score, precision_score

import brickbat


@pytest.fixture(scope="module")
def run(tmp_path_factory, posts):
    return brickbat.train(posts(), tmp_path_factory.mktemp("run"), members="words", jobs=1).folder


def test_drift_is_told_from_noise(run, cli, posts, save_csv, tmp_path):
    same = posts(150, seed=1)
    assert "within noise" in cli("evaluate", run, save_csv(tmp_path / "same.csv", same)).out
    moved = replace(same, labels=("OFF",) * 60 + same.labels[60:])
    data = save_csv(tmp_path / "moved.csv", moved)
    result = json.loads(cli("evaluate", run / "model", data, "--json", "--min-precision", "0.9").out)
    predicted = brickbat.load(run).predict(moved.texts)
    score = result["macro_f1"]
    assert score["low"] < score["value"] < score["high"]
    assert score["value"] == pytest.approx(f1_score(moved.labels, predicted, average="macro"))
    assert result["classes"]["NOT"]["precision"]["value"] == pytest.approx(
        precision_score(moved.labels, predicted, pos_label="NOT")
    )
    assert (result["drift"], result["flagged"]["precision"]["value"], result["warnings"]) == ("lower", 1, [])


def test_training_rows_and_absent_classes_are_pointed_out(run, posts):
    absent, seen = brickbat.evaluate(run, posts().take([0, 1, 3])).warnings
    assert "No row is labelled OFF" in absent
    assert "3 rows also in the training data" in seen


def test_other_labels_need_a_map_and_no_labels_are_refused(run, cli, tmp_path):
    (data := tmp_path / "new.csv").write_text("text,label\nyou idiot,rude\na sunny day,not\n")
    done = cli("evaluate", run, data)
    assert (done.status, "--label-map" in done.err) == (2, True)
    assert brickbat.evaluate(run, data, label_map={"rude": "OFF"}).macro_f1.value == 1
    data.write_text("text\nyou idiot\n")
    done = cli("evaluate", run, data)
    assert (done.status, "no labels" in done.err) == (2, True)
