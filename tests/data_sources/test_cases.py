"""Small files as people save them: `cases/expected.json` says what each must give."""

import json
from pathlib import Path

import pytest

from brickbat.cli.main import build_parser, main
from brickbat.cli.reading import read_options
from brickbat.data_sources.loading import load_corpus

FOLDER = Path(__file__).parent / "cases"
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
