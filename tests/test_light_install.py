"""What `pip install .` gives, in the environment of its own that `make test` builds."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import brickbat

LIGHT = Path(__file__).resolve().parents[1] / ".venv" / "light"
STORED = Path(__file__).parent / "stored"

pytestmark = pytest.mark.skipif(not (LIGHT / "installed").exists(), reason="`make test` builds .venv/light")


def light(program, *arguments):
    return subprocess.run([LIGHT / "bin" / program, *arguments], capture_output=True, text=True, check=False)


def test_it_is_small_and_has_no_framework():
    packages = light("pip", "freeze").stdout
    assert "numpy" in packages and not re.search("^(torch|tensorflow|gensim)", packages, re.MULTILINE)
    assert sum(it.lstat().st_size for it in LIGHT.rglob("*")) < 500e6


def test_it_checks_predicts_evaluates_and_compares(posts, tiny_member, save_csv, read_csv, tmp_path):
    run = brickbat.train(
        posts(),
        tmp_path / "run",
        members=["linear", "fasttext", tiny_member(epochs=2)],
        folds=2,
        voting="equal",
        jobs=1,
    ).folder
    data, out = save_csv(tmp_path / "new.csv", fresh := posts(30, seed=1)), tmp_path / "out.csv"
    for command in (
        ("check", data),
        ("predict", run, data, "--out", out, "--min-precision", "0.6"),
        ("evaluate", run, data),
        ("compare", "--gold", data, out),
    ):
        assert (done := light("brickbat", *command)).returncode == 0, done.stderr
    assert [row["prediction"] for row in read_csv(out)] == brickbat.load(run).predict(fresh.texts).tolist()


def test_python_loads_an_exported_transformer():
    expected = json.loads((STORED / "format-1" / "expected.json").read_bytes())
    program = "import brickbat, sys; print(brickbat.load(sys.argv[1]).predict_proba(sys.argv[2:])[0, 0])"
    done = light("python", "-c", program, STORED / "format-1" / "export", expected["texts"][0])
    assert float(done.stdout) == pytest.approx(expected["export"][0][0], abs=0.005), done.stderr


@pytest.mark.parametrize("command", [["demo"], ["train", "posts.csv"], ["export", "run"]])
def test_a_missing_extra_gets_one_line(command, tmp_path):
    done = light("brickbat", *command, "--out", tmp_path / "out")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and 'Run: pip install "brickbat[train] @ file://' in line


@pytest.mark.parametrize(
    "program",
    ["train('a.csv', 'run')", "EnsembleClassifier().fit(['a'], ['b'])", "import brickbat.studies"],
)
def test_python_names_the_missing_extra(program):
    done = light("python", "-c", f"from brickbat import *; {program}")
    assert re.search(r"InputError: .* Run: pip install", done.stderr.splitlines()[-1])
