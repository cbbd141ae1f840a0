import json
import shutil
from dataclasses import replace

import pytest
from sklearn.metrics import f1_score, precision_score

import brickbat
from brickbat.corpora.corpus import Corpus


@pytest.fixture(scope="module")
def run(tmp_path_factory, posts):
    return brickbat.train(posts(), tmp_path_factory.mktemp("run"), members="words", jobs=1).folder


def test_drift_is_told_from_noise(run, cli, posts, save_csv, tmp_path):
    same = posts(150, seed=1)
    assert "within noise" in cli("evaluate", run, save_csv(tmp_path / "same.csv", same)).out
    moved = replace(same, labels=("OFF",) * 60 + same.labels[60:])
    data = save_csv(tmp_path / "moved.csv", moved)
    result = json.loads(cli("evaluate", run / "model", data, "--json", "--min-precision", "0.8").out)
    predicted = brickbat.load(run).predict(moved.texts)
    score = result["macro_f1"]
    assert score["low"] < score["value"] < score["high"]
    assert score["value"] == pytest.approx(f1_score(moved.labels, predicted, average="macro"))
    assert result["classes"]["NOT"]["precision"]["value"] == pytest.approx(
        precision_score(moved.labels, predicted, pos_label="NOT")
    )
    assert (result["drift"], result["flagged"]["precision"]["value"], result["warnings"]) == ("lower", 1, [])


def test_only_unseen_rows_are_scored_by_a_run_its_model_and_its_export(run, posts, tmp_path):
    fresh = posts(30, seed=1)
    mixed = Corpus.of_texts([*fresh.texts, *map(str.upper, posts(9).texts)], fresh.labels + posts(9).labels)
    export = brickbat.export(run, tmp_path / "small", "words").folder
    for model in (run, shutil.copytree(run / "model", tmp_path / "copy"), export):
        result = brickbat.evaluate(model, mixed)
        assert result.rows == 30 and "left out 9 rows that the model was trained on" in result.warnings[0]
        with pytest.raises(brickbat.InputError, match="trained on all these rows"):
            brickbat.evaluate(model, posts())


def test_extra_rows_and_groups_count_as_seen(posts, tmp_path):
    grouped = replace(posts(), groups=tuple(f"t{row // 2}" for row in range(120)))
    run = brickbat.train(grouped, tmp_path, members="words", extra=posts(20, seed=2)).folder
    later = replace(posts(40, seed=2), groups=("new",) * 35 + ("t3",) * 5)
    assert brickbat.evaluate(run, later).rows == 15


def test_an_absent_class_is_no_drift(run, posts):
    result = brickbat.evaluate(run, replace(posts(99, ("OFF",), seed=1), labels=("NOT",) * 99))
    assert (result.drift, "No row is labelled OFF" in result.warnings[0]) == ("none", True)


def test_predictions_are_never_taken_for_the_truth(run, cli, advised, posts, tmp_path):
    (tmp_path / "new.txt").write_text("\n".join(posts(30, seed=1).texts))
    cli("predict", run, tmp_path / "new.txt", "--out", tmp_path / "scored.csv", "--min-precision", 0.8)
    advised("evaluate", run, tmp_path / "scored.csv", naming=["a model's answers"])
    assert (
        "a model's answers" in cli("compare", "--gold", tmp_path / "scored.csv", tmp_path / "scored.csv").err
    )


def test_a_mistyped_label_column_is_named(run, cli, posts, save_csv, tmp_path):
    data = save_csv(tmp_path / "new.csv", posts(seed=1))
    for command in (["evaluate", run], ["check"], ["train", "--out", tmp_path / "run"]):
        assert 'no column "lable". Did you mean "label"?' in cli(*command, data, "--label", "lable").err
        assert "given twice" in cli(*command, data, "--text", "text", "--text", "id").err


def test_other_labels_need_a_map_and_no_labels_are_refused(run, cli, tmp_path):
    (data := tmp_path / "new.csv").write_text("text,label\nyou idiot,rude\na sunny day,not\n")
    done = cli("evaluate", run, data)
    assert (done.status, "--label-map" in done.err) == (2, True)
    assert brickbat.evaluate(run, data, label_map={"rude": "OFF"}).macro_f1.value == 1
    data.write_text("text\nyou idiot\n")
    done = cli("evaluate", run, data)
    assert (done.status, "no labels" in done.err) == (2, True)
