"""Small files as people save them: `cases/expected.json` says what each must give."""

import json
from pathlib import Path

import pytest

from brickbat.cli.main import build_parser, main
from brickbat.cli.options import read_options
from brickbat.corpora.check import check
from brickbat.corpora.loading import load_corpus, load_test
from brickbat.tables.options import ReadOptions

FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def command(case):
    return ["check", str(FOLDER / case["file"]), "--json", *case.get("args", [])]


@pytest.mark.parametrize("case", [it for it in CASES if "texts" in it], ids=lambda it: it["file"])
def test_reads(case, capsys):
    corpus = load_corpus(FOLDER / case["file"], read_options(build_parser().parse_args(command(case))))
    assert list(corpus.texts) == case["texts"]
    assert list(corpus.ids) == case.get("ids", [str(number) for number in range(1, 13)])
    assert main(command(case)) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["rows"], report["labels"]) == (12, case["labels"])


@pytest.mark.parametrize("case", [it for it in CASES if "error_names" in it], ids=lambda it: it["file"])
def test_refuses(case, capsys):
    assert main(command(case)) == 2
    message = capsys.readouterr().err.replace(str(FOLDER), "")
    assert [word for word in case["error_names"] if word not in message] == []


INSULTS = {"NOT": 14, "OFF": 10}


@pytest.mark.parametrize(
    ("name", "rows", "labels", "second"),
    [
        ("windows-1251.csv", 12, {"NOT": 7, "OFF": 5}, "Ты "),
        ("messenger.json", 24, {}, "You are a hopeless idiot"),
        ("telegram.json", 24, {}, "You are a hopeless idiot https://example.org/a"),
        ("keyed-by-id.json", 24, INSULTS, "You are a hopeless idiot"),
        ("label-studio.json", 24, INSULTS, "You are a hopeless idiot"),
        ("hf-some-unlabelled.parquet", 18, {"non-offensive": 9, "offensive": 9}, "You are a hopeless idiot"),
        ("fasttext-label-last.txt", 24, INSULTS, "You are a hopeless idiot"),
        ("reddit-dump.zst", 24, {}, "You are a hopeless idiot"),
        ("plus-minus-labels.csv", 12, {"+": 4, "-": 4, "0": 4}, "@USER you are"),
    ],
)
def test_exports_of_other_programs(name, rows, labels, second):
    corpus = check(FOLDER / name).training
    assert (len(corpus), corpus.counts(), corpus.texts[1][: len(second)]) == (rows, labels, second)


@pytest.mark.parametrize(
    ("name", "words", "rows"),
    [("two-sheets.xlsx", ["January", "February"], 7), ("prodigy-teach.jsonl", ["answer", "--where"], 16)],
)
def test_an_ambiguous_file_gets_advice_that_works(advised, name, words, rows):
    assert json.loads(advised("check", FOLDER / name, "--json", naming=words).out)["rows"] == rows


@pytest.mark.parametrize(
    "path", ["annotations.result.value.choices", "annotations[0].result[0].value.choices[0]"]
)
def test_a_path_enters_lists(path):
    assert load_corpus(FOLDER / "label-studio.json", ReadOptions(label=path)).counts() == INSULTS


def test_minus_one_marks_the_unscored_rows_of_a_test_set():
    assert load_test(FOLDER / "jigsaw-test.csv", ReadOptions(label="toxic"), ["0", "1"]).counts() == {
        "0": 7,
        "1": 5,
    }
