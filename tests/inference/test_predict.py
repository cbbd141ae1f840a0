import json
import subprocess
import sys

import pytest

import brickbat
from brickbat.corpora.loading import open_table


@pytest.fixture(scope="module")
def model(tmp_path_factory, posts):
    return brickbat.train(posts(), tmp_path_factory.mktemp("model"), members="linear").folder


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx", "parquet", "csv.gz"])
def test_every_row_and_column_comes_back_in_order(model, cli, tmp_path, suffix):
    (tmp_path / "in.csv").write_text(
        'id,comment,note\n007,you idiot,=1+1\n1123757263427186690,,x\n3,"a sunny\nday",y\n'
    )
    assert cli("predict", model, tmp_path / "in.csv", "--out", tmp_path / f"out.{suffix}").status == 0
    table = open_table(tmp_path / f"out.{suffix}")
    rows = list(table.rows)
    assert table.columns == ("id", "comment", "note", "prediction", "p_NOT", "p_OFF")
    assert [row[:4] for row in rows[::2]] == [
        ["007", "you idiot", "=1+1", "OFF"],
        ["3", "a sunny\nday", "y", "NOT"],
    ]
    assert (rows[1][0], float(rows[1][4]) + float(rows[1][5])) == ("1123757263427186690", pytest.approx(1))


def test_rows_stay_in_order_across_chunks(model, cli, posts, save_csv, read_csv, tmp_path):
    corpus = posts(2500, seed=3)
    cli("predict", model / "model", save_csv(tmp_path / "in.csv", corpus), "--out", tmp_path / "out.csv")
    assert [(row["id"], row["prediction"]) for row in read_csv(tmp_path / "out.csv")] == list(
        zip(corpus.ids, corpus.labels, strict=True)
    )


def test_standard_input_and_output(model):
    command = [sys.executable, "-m", "brickbat", "predict", model, "-", "--out", "-"]
    done = subprocess.run(command, input="text\nyou idiot\n", capture_output=True, text=True, check=True)
    assert [line.split(",")[:2] for line in done.stdout.splitlines()] == [
        ["text", "prediction"],
        ["you idiot", "OFF"],
    ]


def test_an_earlier_prediction_is_kept_beside_the_new(model, cli, tmp_path):
    (tmp_path / "in.csv").write_text("text,prediction\nyou idiot,old\n")
    cli("predict", model, tmp_path / "in.csv", "--out", tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert (row["input_prediction"], row["prediction"]) == ("old", "OFF")


def test_refusals_lose_nothing(model, cli, tmp_path):
    data, out = tmp_path / "in.csv", tmp_path / "out.csv"
    data.write_text("id,text\n" + "1,fine\n" * 3000 + "2,stray,comma\n")
    out.write_text("earlier")
    for arguments, word in [
        ((tmp_path, data, "--out", out), "not a brickbat model"),
        ((model, data, "--out", data), "input file"),
        ((model, data, "--out", tmp_path / "out.pdf"), "format"),
        ((model, data, "--out", out), "3002"),
    ]:
        done = cli("predict", *arguments)
        assert (done.status, word in done.err) == (2, True), done.err
    assert (out.read_text(), sorted(tmp_path.iterdir())) == ("earlier", [data, out])
