import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from sklearn.metrics import f1_score

import brickbat


@pytest.fixture(scope="module")
def run(tmp_path_factory, posts):
    return brickbat.train(
        posts(240), tmp_path_factory.mktemp("run"), test=posts(60, seed=1), members="linear"
    ).folder


def test_a_transformer_student_predicts_without_torch_or_tensorflow(
    run, tiny_member, posts, save_csv, read_csv, tmp_path
):
    done = brickbat.export(run, tmp_path / "small", tiny_member())
    program = (
        "import sys; from brickbat.cli.main import main; main();"
        "sys.exit(bool({'torch', 'tensorflow', 'transformers', 'sklearn'} & set(sys.modules)))"
    )
    test = save_csv(tmp_path / "test.csv", posts(60, seed=1))
    subprocess.run(
        [sys.executable, "-c", program, "predict", done.folder, test, "--out", tmp_path / "out.csv"],
        check=True,
    )
    rows = read_csv(tmp_path / "out.csv")
    assert done.student_f1 == pytest.approx(
        f1_score(*zip(*((it["label"], it["prediction"]) for it in rows), strict=True), average="macro")
    )
    assert done.student_f1 > 0.85


def test_unlabelled_texts_teach_and_test_rows_never_do(run, cli, posts, tmp_path):
    new = [f"you idiot dolt {n}" for n in range(30)]
    (tmp_path / "more.txt").write_text("\n".join([*new, *(text.upper() for text in posts(60, seed=1).texts)]))
    done = cli(
        "export",
        run,
        "--student",
        "words",
        "--unlabelled",
        tmp_path / "more.txt",
        "--out",
        tmp_path / "small",
    )
    assert "on 270 texts" in done.err
    assert all(word in done.out for word in ("ensemble", "words", "MB", "the test set"))
    assert brickbat.load(tmp_path / "small").predict(["dolt dolt"]).tolist() == ["OFF"]


def test_without_a_test_set_the_teacher_leaks_no_label_into_the_score(posts, tmp_path):
    random = Random(0)
    texts = tuple(" ".join(f"w{word}" for word in random.sample(range(1500), 8)) for _ in range(1000))
    coin_flips = replace(posts(1000), texts=texts, labels=tuple(random.choices("AB", k=1000)))
    run = brickbat.train(coin_flips, tmp_path / "run", members="words").folder
    done = brickbat.export(run, tmp_path / "small", "words")
    assert "first fold" in done.scored_on
    assert done.student_f1 < 0.6


def test_refusals(run, cli, tmp_path):
    assert "is a part of" in cli("export", run, "--out", run / "model").err
    assert "whole folder" in cli("export", run / "model", "--out", tmp_path).err
    assert "holds something else" in cli("export", run, "--out", run).err
