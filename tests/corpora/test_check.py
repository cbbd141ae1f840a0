import json
import subprocess
import sys

import pytest

from brickbat.cli.main import main
from brickbat.corpora.check import check
from brickbat.tables.writing import write_table


@pytest.fixture
def made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def file(name, rows, columns=("text", "label")):
        write_table(name, columns, rows)
        return name

    return file


def found(report, kind):
    return {finding.corpus: finding for finding in report.findings if finding.kind == kind}


def test_findings_within_one_corpus(made):
    rows = [["Good day!", "NOT"], ["@ann good day", "OFF"], ["", "NOT"], ["hm", ""], ["long " * 500, "NOT"]]
    report = check(made("posts.csv", [*rows, ["fine", "NOT"], ["fine", "NOT"]]), folds=2)
    assert {it.kind: it.ids for it in report.findings} == {
        "small-class": ("2",),
        "imbalance": (),
        "empty-texts": ("3",),
        "missing-labels": ("4",),
        "long-texts": ("5",),
        "duplicates": ("2", "7"),
        "conflicting-labels": ("1", "2"),
    }
    assert report.as_json()["imbalance_ratio"] == 4


def test_findings_between_corpora_exit_zero(made, capsys):
    made("train.csv", [["good day", "NOT"], ["you fool", "OFF"]])
    made("test.csv", [["Good day.", "off"], ["you oaf", "OFF"]], ["tweet", "gold"])
    made("extra.csv", [["YOU OAF", "rude"], ["you fool", "rude"], ["hello", "not"]])
    command = [
        "check",
        "train.csv",
        "--text",
        "text",
        "--test",
        "test.csv",
        "--extra",
        "extra.csv",
        "--folds",
        "1",
    ]
    assert main([*command, "--json"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [(it["kind"], it["corpus"], it["ids"]) for it in findings] == [
        ("overlap", "test.csv", ["1"]),
        ("unmapped-labels", "extra.csv", []),
        ("overlap", "extra.csv", ["2"]),
        ("overlap", "extra.csv", ["1"]),
    ]
    assert main([*command, "--label-map", "rude=OFF"]) == 0
    printed = capsys.readouterr().out
    assert "1 of them with another label" in printed and "rude as OFF" in printed
    assert printed.endswith("3 warnings.\n") and "fool" not in printed


def test_missing_and_unknown_labels_are_findings(made):
    made("bare.csv", [["good day"], ["you fool"]], ["text"])
    made("train.csv", [["good day", "NOT"]])
    made("test.csv", [["buy now", "spam"]])
    assert found(check("bare.csv"), "no-labels")["bare.csv"].rows == 2
    assert {"one-class", "unknown-labels"} <= {it.kind for it in check("train.csv", test="test.csv").findings}


def test_tweeteval_offensive_is_olid(corpora):
    report = check("olid-a:all", extras=["tweeteval-offensive:all"])
    assert found(report, "overlap")["tweeteval-offensive:all"].rows > 0.999 * 14_100


def test_ami_lies_inside_tweeteval_hate_whose_test_set_leaks(corpora):
    overlaps = [it for it in check("tweeteval-hate", extras=["ami2018:all"]).findings if it.kind == "overlap"]
    assert (overlaps[0].corpus, overlaps[0].rows) == ("tweeteval-hate:test", pytest.approx(270, abs=5))
    assert (overlaps[1].corpus, overlaps[1].rows) == ("ami2018:all", pytest.approx(4966, abs=5))


def test_olid_is_checked_quickly_and_without_heavy_libraries(corpora):
    script = (
        "import sys, time; from brickbat.cli.main import main; main(['check', 'olid-a']);"
        "print(time.process_time() < 2, {'pandas', 'sklearn', 'pyarrow', 'requests'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("True set()\n")
