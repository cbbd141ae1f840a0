"""Each study's toy profile, on small samples of the public corpora."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import brickbat
from brickbat.corpora.loading import load_test

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def study(corpora, tmp_path, monkeypatch, capsys):
    """Runs a script with only the given corpora's folders present, and gives its standard error."""
    # One process loads each framework once, which is most of a toy's time.
    monkeypatch.setattr("brickbat.training.running.cores", lambda: 1)
    monkeypatch.setattr("brickbat.progress.show_progress", lambda: None)

    def run(script, *folders):
        (tmp_path / "data").mkdir()
        for folder in folders:
            (tmp_path / "data" / folder).symlink_to(corpora / folder)
        monkeypatch.setenv("BRICKBAT_DATA", str(tmp_path / "data"))
        monkeypatch.setattr(sys, "argv", [str(script), "--profile", "toy", "--out", str(tmp_path / "out")])
        runpy.run_path(str(ROOT / "experiments" / script), run_name="__main__")
        return tmp_path / "out"

    return run


def test_external_resources(study, read_csv, caplog):
    out = study("external_resources.py", "hasoc2020", "olid", "us-election-2020")
    assert "Skipping hasoc2019-en" in caplog.text
    rows = read_csv(out / "hasoc2020-en.csv")[:-1]
    systems = ["cnn-bilstm", "fasttext", "fasttext with vectors", "roberta", "ensemble"]
    assert [(it["system"], it["added"]) for it in rows] == [
        (system, added) for system in systems for added in ("nothing", "olid-a")
    ]
    assert all(bool(it["macro-F1 sd"]) == (it["system"] != "roberta") for it in rows)
    means = {(it["system"], it["added"]): float(it["macro-F1"]) for it in rows}
    gains = {
        (it["system"], it["adding"], it["to"]): float(it["gain"]) for it in read_csv(out / "effects.csv")
    }
    assert gains["fasttext", "olid-a", "nothing"] == pytest.approx(
        means["fasttext", "olid-a"] - means["fasttext", "nothing"]
    )
    assert gains["fasttext", "vectors", "olid-a"] == pytest.approx(
        means["fasttext with vectors", "olid-a"] - means["fasttext", "olid-a"]
    )
    assert (out / "helped.png").is_file()


def test_external_resources_with_one_corpus_and_no_vectors(study, read_csv):
    out = study("external_resources.py", "hasoc2020")
    systems = [it["system"] for it in read_csv(out / "hasoc2020-en.csv")]
    assert systems == ["cnn-bilstm", "fasttext", "roberta", "ensemble", "best published"]


def test_back_translation(study, read_csv):
    if not shutil.which("apertium"):
        pytest.skip("Apertium is not installed")
    out = study("back_translation.py", "olid", "offenseval2020")
    shares = [int(it["untargeted"].rstrip("%")) for it in read_csv(out / "languages.csv")]
    assert shares[0] < min(shares[1:3]) and max(shares[1:3]) < shares[3]
    assert len(read_csv(out / "olid-c.csv")) == 8
    submitted = read_csv(out / "predictions" / "offenseval2020-b.csv")
    assert list(submitted[0]) == ["id", "label"]
    assert {it["id"] for it in submitted} <= set(load_test("offenseval2020-b").ids)
    test = load_test("olid-a")
    texts, written = (
        dict(zip(test.ids, test.texts, strict=True)),
        read_csv(out / "predictions" / "cascade.csv"),
    )
    predicted = brickbat.load(out).predict([texts[it["id"]] for it in written])
    assert predicted.tolist() == [it["label"] for it in written]


def test_class_imbalance(study, read_csv):
    out = study("class_imbalance.py", "gibert2018", "twitter-hate-speech", "lexicons")
    baseline, *remedies = read_csv(out / "remedies.csv")[:-2]
    assert len(remedies) == 11
    for row in remedies:
        assert row["#+"] == f"{int(float(row['gibert2018']) > float(baseline['gibert2018']))} of 1"
    (row,) = read_csv(out / "duplicates.csv")
    assert float(row["moves"]) == pytest.approx(float(row["without them"]) - float(row["with them"]))
    assert {it.name for it in out.glob("*.pdf")} == {"ratio.pdf", "gamma.pdf"}


def test_records_scores_only_the_winner_out_of_fold(study, read_csv, caplog):
    out = study("records.py", "hasoc2019", "hasoc2020", "olid")
    assert "Skipping with-solid" in caplog.text and "Skipping davidson" in caplog.text
    candidates, records = read_csv(out / "line-ups.csv"), read_csv(out / "records.csv")
    assert len(records) == 5
    for record in records:
        own = [it for it in candidates if it["corpus"] == record["corpus"]]
        assert record["line-up"] == max(own, key=lambda it: float(it["out of fold"]))["line-up"]


def test_the_documented_study_runs_and_is_short(study, read_csv, tmp_path):
    (program,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/studies.md").read_text("utf-8"), re.DOTALL)
    assert len(program.splitlines()) <= 30
    (tmp_path / "mine.py").write_text(program, encoding="utf-8")
    assert len(read_csv(study(tmp_path / "mine.py", "olid") / "olid-c.csv")) == 3


def test_a_study_without_its_corpora_says_so_and_writes_nothing(study, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        study("records.py")
    assert "needs one of olid-a" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_cross_corpus_uses_documented_names_and_leaves_out_seen_rows(study, read_csv):
    out = study("cross_corpus.py", "olid", "edos")
    assert [list(it) for it in read_csv(out / "matrix.csv")] == [["trained on", "olid-a", "edos-a"]] * 2
    assert all(int(it["rows"]) + int(it["left out as seen"]) > 190 for it in read_csv(out / "cells.csv"))
    script, manual = (
        (ROOT / it).read_text("utf-8") for it in ("experiments/cross_corpus.py", "docs/studies.md")
    )
    assert re.findall("^(?:from|import) .*", script, re.MULTILINE) == ["from brickbat import studies"]
    assert all(name in manual for name in re.findall(r"studies\.(\w+)", script))
