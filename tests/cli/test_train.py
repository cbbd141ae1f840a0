import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
from sklearn.metrics import f1_score

import brickbat
from brickbat.members.spec import member
from brickbat.outputs import RUN, writing_folder
from brickbat.runs import demo_corpus
from brickbat.tables.writing import write_table
from brickbat.training.units import Unit


@pytest.fixture(scope="module")
def run(tmp_path_factory, tiny_encoder, save_csv):
    """Every kind of default member, two seeds and a test set."""
    folder, demo = tmp_path_factory.mktemp("run"), demo_corpus()
    encoder = shutil.copytree(tiny_encoder("roberta"), folder / "encoder")
    members = [
        "linear",
        "fasttext",
        member("cnn-bilstm", max_epochs=3),
        member(f"hf:{encoder}", trained_layers=2),
    ]
    data, test = (
        save_csv(folder / "train.csv", demo.take(range(300))),
        save_csv(folder / "test.csv", demo.take(range(300, 400))),
    )
    brickbat.train(data, folder / "run", test=test, members=members, folds=2, seeds=2, voting="score", jobs=1)
    shutil.rmtree(encoder)
    return folder / "run"


def test_the_scores_are_those_of_the_written_predictions(run, read_csv):
    scores = read_csv(run / "scores.csv")
    assert list(scores[0]) == ["system", "seed", "split", "macro_f1", "weighted_f1", "f1_NOT", "f1_OFF"]
    assert len(scores) == 5 * 2 * 2
    for split, name, count in (("oof", "oof.csv", 300), ("test", "predictions.csv", 100)):
        rows = read_csv(run / name)
        assert (list(rows[0]), len(rows)) == (["id", "label", "prediction", "p_NOT", "p_OFF"], count)
        (reported,) = (
            it for it in scores if (it["system"], it["seed"], it["split"]) == ("ensemble", "0", split)
        )
        gold, predicted = ([row[column] for row in rows] for column in ("label", "prediction"))
        assert float(reported["macro_f1"]) == pytest.approx(f1_score(gold, predicted, average="macro"))


def test_every_pair_has_every_test(run, read_csv):
    rows = read_csv(run / "significance.csv")
    assert [row["test"] for row in rows] == ["corrected-t"] * 10 + ["welch"] * 10 + ["bootstrap"] * 10
    assert all(0 <= float(row["p"]) <= float(row["p_holm"]) <= 1 for row in rows)
    assert len(read_csv(run / "folds.csv")) == 5 * 2 * 2
    assert "**" in (run / "significance.md").read_text()
    assert all(
        command in (run / "significance.tex").read_text() for command in (r"\toprule", r"\textbf", "Welch")
    )


def test_the_record_and_the_card(run):
    record = json.loads((run / "run.json").read_text())
    assert record["settings"]["seeds"] == [0, 1]
    assert record["data"]["train"]["rows"] == 300
    assert {"torch", "keras"} <= record["versions"].keys()
    assert {"reading", "training", "scoring", "saving"} <= record["seconds"].keys()
    card = (run / "model" / "README.md").read_text()
    assert "Limits" in card
    assert not any(text in card for text in demo_corpus().texts if len(text) > 12)


def test_a_new_process_with_no_network_cache_or_tensorflow_repeats_the_predictions(run, read_csv, tmp_path):
    program = (
        "import socket, sys; socket.socket.connect = None; sys.modules['tensorflow'] = None;"
        "from brickbat.cli.main import main; sys.exit(main())"
    )
    empty = {"BRICKBAT_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub")}
    model = shutil.copytree(run / "model", tmp_path / "elsewhere")
    command = [
        sys.executable,
        "-c",
        program,
        "predict",
        model,
        run.parent / "test.csv",
        "--out",
        tmp_path / "out.csv",
    ]
    done = subprocess.run(command, env=os.environ | empty, capture_output=True, text=True, check=True)
    repeated = [
        {key: value for key, value in row.items() if key != "text"} for row in read_csv(tmp_path / "out.csv")
    ]
    assert repeated == read_csv(run / "predictions.csv")
    assert len(done.stderr.splitlines()) <= 3, done.stderr


def test_any_number_of_classes_with_any_names(cli, posts, save_csv, read_csv, tmp_path):
    names = {"NOT": "kein Haß", "OFF": "=cmd|x", "SPAM": "__label__ a_b%"}
    corpus = posts(150, tuple(names))
    data = save_csv(tmp_path / "posts.tsv", replace(corpus, labels=tuple(names[it] for it in corpus.labels)))
    done = cli("train", data, "--members", "linear,fasttext", "--out", tmp_path / "run")
    assert done.status == 0
    assert str(tmp_path / "run" / "significance.md") in done.out
    assert (tmp_path / "run" / "predictions.csv").read_bytes() == (tmp_path / "run" / "oof.csv").read_bytes()
    assert {row["prediction"] for row in read_csv(tmp_path / "run" / "oof.csv")} == {
        "kein Haß",
        "'=cmd|x",
        "__label__ a_b%",
    }


def test_a_test_file_without_labels_gets_predictions(cli, posts, save_csv, read_csv, tmp_path):
    (tmp_path / "new.csv").write_text("text\nyou idiot\na sunny day\n")
    data = save_csv(tmp_path / "posts.csv", posts())
    assert (
        cli(
            "train", data, "--members", "words", "--test", tmp_path / "new.csv", "--out", tmp_path / "run"
        ).status
        == 0
    )
    assert [row["prediction"] for row in read_csv(tmp_path / "run" / "predictions.csv")] == ["OFF", "NOT"]


def test_a_second_run_replaces_its_own_files_and_keeps_the_user_s(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("demo", "--members", "words,linear", "--voting", "equal", "--out", ".").status == 0
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("demo", "--members", "words", "--out", ".").status == 0
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert [path.name for path in (tmp_path / "model" / "members").iterdir()] == ["1"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.csv", ["missing.csv"]),
        ("posts.csv --text body", ["body", "--text"]),
        ("one.csv", ["one.csv", "only one class", "--label"]),
        ("rare.csv", ['"SPAM" has 3 rows', "--folds 3"]),
        ("copies.csv", ['"SPAM" has 9 rows', "near-duplicates"]),
        ("posts.csv --members linear,robeta", ['Did you mean "roberta"']),
        ("posts.csv --members linear,linear", ["Name each member once"]),
        ("posts.csv --members linear,hf:nobody/nothing", ["nobody/nothing", "Cannot download", "folder"]),
        ("posts.csv --test rare.csv", ["rare.csv", '"SPAM"', "NOT, OFF"]),
        ("posts.csv --test posts.csv", ["every row is also in the test set"]),
        ("posts.csv --extra rare.csv", ["SPAM", "--label-map"]),
        ("posts.csv --out .", ["holds something else", "copies.csv"]),
        ("posts.csv --out posts.csv/run", ["posts.csv: this is a file"]),
        ("posts.csv --folds 1", ["--folds", "2 or more"]),
        ("posts.csv --jobs 0", ["--jobs"]),
        ("posts.csv --balance external", ["--extra"]),
        ("posts.csv --balance smote", ["smote", "oversample"]),
        ("posts.csv --pivots es", ["--balance back-translate"]),
        ("posts.csv --members fasttext --vectors none.vec", ["none.vec"]),
        ("posts.csv --set linear.c=-1", ["linear", "c = -1"]),
        ("posts.csv --set roberta.epochs=1", ["roberta", "linear"]),
    ],
)
def test_bad_input_is_refused_before_any_training(
    arguments, words, cli, posts, save_csv, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Unit, "run", None)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    rare = posts(60, ("NOT", "OFF") * 9 + ("NOT", "SPAM"), seed=1)
    files = {
        "posts": posts(),
        "one": posts(labels=("NOT",)),
        "rare": rare,
        "copies": rare.take(list(range(60)) * 3),
    }
    for name, corpus in files.items():
        save_csv(tmp_path / f"{name}.csv", corpus)
    done = cli("train", "--members", "linear", "--out", "run", *arguments.split())
    assert done.status == 2
    assert all(word in done.err for word in words), done.err
    assert len(list(tmp_path.iterdir())) == len(files)


def test_a_folder_that_another_run_is_writing_is_refused(cli, tmp_path):
    with suppress(EOFError), writing_folder(tmp_path / "run", RUN):
        done = cli("demo", "--members", "words", "--out", tmp_path / "run")
        raise EOFError
    assert (done.status, "another run" in done.err) == (2, True)


def test_help_imports_nothing_heavy():
    program = "import sys; from brickbat.cli.main import build_parser; build_parser(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "torch", "sklearn", "msgspec"} & set(loaded)


def test_split_where_label_map_and_harmless(cli, advised, posts, read_csv, tmp_path):
    corpus, names = (
        posts(240, ("NOT", "OFF", "SPAM", "NOT")),
        {"NOT": "lovely", "OFF": "nasty", "SPAM": "advert"},
    )
    rows = zip(
        corpus.texts,
        map(names.get, corpus.labels),
        ["train"] * 150 + ["dev"] * 10 + ["test"] * 80,
        ["en"] * 220 + ["de"] * 20,
        strict=True,
    )
    write_table(data := tmp_path / "posts.csv", ["text", "label", "part", "lang"], rows)
    options = [
        "--split",
        "part",
        "--where",
        "lang=EN",
        "--label-map",
        "nasty=rude,advert=",
        "--members",
        "words",
    ]
    assert "add --harmless" in cli("train", data, *options, "--out", tmp_path / "run").err
    assert "--flag" in cli("predict", tmp_path / "run", data, "--out", "-", "--min-precision", 0.8).err
    assert cli("train", data, *options, "--harmless", "Lovely", "--out", tmp_path / "run").status == 0
    assert Counter(it["label"] for it in read_csv(tmp_path / "run" / "oof.csv")) == {"lovely": 80, "rude": 40}
    assert len(read_csv(tmp_path / "run" / "predictions.csv")) == 45
    assert brickbat.load(tmp_path / "run").flag(["you idiot", "a sunny day"], 0.8).tolist() == [True, False]
    assert (
        len(cli("predict", tmp_path / "run", data, "--where", "lang=de", "--out", "-").out.splitlines()) == 21
    )
    assert 'Did you mean "nasty"' in cli("check", data, "--label-map", "nsty=rude").err


@pytest.mark.parametrize("option", ["--test", "--extra"])
def test_the_advice_for_an_unknown_label_works(advised, posts, save_csv, tmp_path, option):
    other = save_csv(
        tmp_path / "other.csv", replace(posts(30, seed=1), labels=("NOT", "-1, unsure", "OFF") * 10)
    )
    advised(
        "train",
        save_csv(tmp_path / "posts.csv", posts()),
        option,
        other,
        "--members",
        "words",
        "--out",
        tmp_path / "run",
    )


def test_the_screen_the_tables_and_the_report_give_one_figure(cli, read_csv, tmp_path):
    done = cli("demo", "--members", "words", "--folds", 9, "--out", tmp_path)
    figure = f"{float(read_csv(tmp_path / 'scores.csv')[-1]['macro_f1']):.3f}"
    assert re.search(rf"ensemble +{figure} ", done.out) and f"<b>{figure}</b> macro-F1" in (
        tmp_path / "report.html"
    ).read_text("utf-8")
