"""With real pretrained models, which are downloaded on first use, and as a user would install it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import brickbat

ROOT = Path(__file__).resolve().parents[1]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The default line-up, run from a built wheel outside the checkout."""
    folder = tmp_path_factory.mktemp("demo")
    clutter = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "build", "run*", "brickbat-demo", "tests"
    )
    source = shutil.copytree(
        ROOT, folder / "source", ignore=lambda at, names: clutter(at, names) if at == str(ROOT) else ()
    )
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", source)
    shutil.rmtree(source)
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "BRICKBAT_CACHE": str(folder / "cache")}
    done = run(sys.executable, "-m", "brickbat", "demo", "--folds", 3, cwd=folder, env=environment)
    return folder, done


def test_the_wheel_holds_every_preset_and_package(demo):
    site = demo[0] / "site" / "brickbat"
    for shelf, packaged in (("models", "_members"), ("ensemble", "_lineups"), ("data_sources", "_corpora")):
        assert {it.name for it in (ROOT / shelf).glob("*.toml")} == {
            it.name for it in (site / packaged).glob("*.toml")
        }
    assert (site / "_members" / "toxic-bert.seen.npy").is_file()
    source = ROOT / "src" / "brickbat"
    assert all((site / it.relative_to(source)).exists() for it in source.rglob("*.py"))


def test_the_demo_trains_the_default_lineup_without_noise(demo, read_csv):
    folder, done = demo
    scores = {
        row["system"]: float(row["macro_f1"]) for row in read_csv(folder / "brickbat-demo" / "scores.csv")
    }
    assert list(scores) == ["linear", "fasttext", "cnn-bilstm", "roberta", "toxic-bert", "ensemble"]
    assert min(scores["roberta"], scores["toxic-bert"], scores["ensemble"]) > scores["linear"]
    ours = re.compile(r"The demo posts|demo: |Training \d+ units|Scoring|Downloading|Fetching")
    assert not [line for line in done.stderr.splitlines() if line.strip() and not ours.match(line)]


def test_real_models_see_abuse_at_the_end_of_a_long_comment(demo):
    harmless = "We walked to the market and then had lunch by the river. " * 40
    texts = [harmless, harmless + "Anyway, you are a worthless idiot and everyone hates you."]
    assert brickbat.load(demo[0] / "brickbat-demo").predict(texts).tolist() == ["NOT", "OFF"]


def test_a_friendly_sentence_hides_no_insult_and_emoji_count(demo, read_csv):
    model = brickbat.load(demo[0] / "brickbat-demo")
    buried, emoji = (
        [row["text"] for row in read_csv(ROOT / "tests" / "cases" / it)]
        for it in ("insult-after-harmless-text.csv", "emoji.csv")
    )
    assert (model.predict(buried) == "OFF").mean() >= 0.9
    assert len(set(model.predict_proba([*emoji, "", "this is for you"])[:, 1].round(4))) == 6


def test_the_readme_s_examples_run(demo, save_csv, posts, monkeypatch, cli):
    monkeypatch.chdir(demo[0])
    save_csv(Path("posts.csv"), posts())
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (predict,) = re.findall(r"^brickbat (predict brickbat-demo .*)$", readme, re.MULTILINE)
    assert cli(*shlex.split(predict, comments=True)).status == 0
    for program in re.findall(r"```python\n(.*?)```", readme, re.DOTALL):
        run(sys.executable, "-c", program)


def test_the_full_system_s_toy_profile(tmp_path, read_csv):
    if not shutil.which("apertium"):
        pytest.skip("Apertium is not installed")
    run(sys.executable, ROOT / "experiments" / "full_system.py", "--profile", "toy", "--out", tmp_path)
    rivals = {row["a"] for row in read_csv(tmp_path / "significance.csv") if row["b"] == "ensemble"}
    assert rivals == {"cnn-bilstm", "fasttext", "roberta", "no merge", "no back-translation", "equal weights"}
    assert len(read_csv(tmp_path / "predictions.csv")) == 100


def test_the_remedies_toy_profile(tmp_path):
    run(sys.executable, ROOT / "experiments" / "remedies.py", "--profile", "toy", "--out", tmp_path)
    page = (tmp_path / "remedies.md").read_text(encoding="utf-8")
    honest, claimed = re.search(r"\| oversample \| ([\d.]+).*would claim ([\d.]+)", page, re.DOTALL).groups()
    assert float(claimed) > float(honest) + 0.1
