"""Each remedy through the command line, and the search among them."""

import shutil
import time

import pytest

from brickbat.notes import Caveat
from brickbat.runs import demo_corpus
from brickbat.storage import read_json
from brickbat.training import searches
from brickbat.training.cross_validation import lay_out
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import Task


@pytest.fixture(scope="module")
def folder(tmp_path_factory, save_csv):
    folder, demo = tmp_path_factory.mktemp("remedies"), demo_corpus()
    save_csv(folder / "posts.csv", demo.take(range(200)))
    save_csv(folder / "more.csv", demo.take(range(200, 400)))
    (folder / "rude.txt").write_text("idiot\nstupid\nmoron\nclown\nshit\ndumb\npathetic\nuseless\nshut\n")
    return folder


@pytest.mark.parametrize(
    "method",
    [
        *(
            "none",
            "oversample",
            "undersample",
            "combi",
            "threshold",
            "weighted",
            "focal",
            "weighted-focal",
            "external",
        ),
        "lexicon:lexicons={folder}/rude.txt",
        "mask-fill:model={masked}",
        pytest.param(
            "back-translate", marks=pytest.mark.skipif(not shutil.which("apertium"), reason="no Apertium")
        ),
    ],
)
def test_every_method_changes_the_result(method, folder, cli, tiny_member, tiny_encoder, tmp_path):
    masked = tmp_path / "masked"
    if "masked" in method:
        import transformers

        config = transformers.AutoConfig.from_pretrained(tiny_encoder("roberta"))
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(masked)
        transformers.AutoTokenizer.from_pretrained(
            tiny_encoder("roberta"), mask_token="<mask>"
        ).save_pretrained(masked)
    members = f"linear,{tiny_member().name}" if "focal" in method else "linear"
    common = [
        "train",
        folder / "posts.csv",
        "--members",
        members,
        "--voting",
        "equal",
        "--folds",
        2,
        "--jobs",
        1,
    ]
    common += ["--extra", folder / "more.csv"] * (method == "external")
    assert cli(*common, "--out", tmp_path / "default").status == 0
    done = cli(
        *common, "--out", tmp_path / "remedy", "--balance", method.format(folder=folder, masked=masked)
    )
    assert done.status == 0, done.err
    assert (tmp_path / "default" / "oof.csv").read_text() != (tmp_path / "remedy" / "oof.csv").read_text()
    assert len((tmp_path / "remedy" / "oof.csv").read_text().splitlines()) == 201


def test_a_member_that_cannot_use_a_remedy_is_named(folder, cli, tmp_path):
    done = cli(
        "train",
        folder / "posts.csv",
        "--members",
        "words,fasttext",
        "--balance",
        "weighted-focal",
        "--out",
        tmp_path,
    )
    for note in ("fasttext cannot use class weights", "words cannot use the focal loss"):
        assert note in done.err
        assert note in (tmp_path / "significance.md").read_text()


def test_the_threshold_uses_the_priors_of_the_rows_really_trained_on(posts):
    run = lay_out(Task.of(posts()), make_recipe(members="words", balance="oversample:ratio=1"))
    assert (run.rounds[0].priors == 0.5).all()


def test_auto_prints_the_comparison_and_keeps_the_default_within_noise(
    folder, cli, tiny_member, tmp_path, monkeypatch
):
    monkeypatch.setattr(searches, "_CANDIDATES", ("threshold", "oversample", "external", "lexicon"))
    members = f"words,{tiny_member().name}"
    done = cli(
        "train",
        folder / "posts.csv",
        "--members",
        members,
        "--balance",
        "auto",
        "--folds",
        2,
        "--jobs",
        1,
        "--out",
        tmp_path,
    )
    tried = {line.split()[0] for line in done.err.splitlines() if line}
    assert {"tuned-threshold", "threshold", "oversample", "focal", "weighted-focal"} <= tried
    assert "skipping lexicon" in done.err
    assert read_json(tmp_path / "run.json")["settings"]["balance"] == "tuned-threshold"


def test_auto_keeps_a_remedy_that_clearly_wins_and_marks_the_score(posts, monkeypatch):
    monkeypatch.setattr(searches, "_CANDIDATES", ("none", "oversample:ratio=1"))
    monkeypatch.setattr(searches, "_DEFAULT", "weighted:alpha=1000/1,none")
    run = cross_validate(Task.of(posts()), make_recipe(members="words", balance="auto", jobs=1))
    assert str(run.recipe.balance) in ("none", "oversample:ratio=1")
    assert isinstance(run.notes[0], Caveat)


def test_auto_does_not_depend_on_the_clock(posts, monkeypatch):
    def trials(pause):
        tried = []
        monkeypatch.setattr(searches, "_trial", lambda *it: tried.append(time.sleep(pause)) or trial(*it))
        cross_validate(Task.of(posts()), make_recipe(members="words", balance="auto:budget=0.1"))
        return len(tried)

    trial = searches._trial
    assert 1 < trials(0) == trials(0.2) < len(searches._CANDIDATES)


def test_auto_stops_at_its_budget(folder, cli, tmp_path):
    done = cli(
        "train",
        folder / "posts.csv",
        "--members",
        "words",
        "--balance",
        "auto:budget=0.001",
        "--out",
        tmp_path,
    )
    assert done.status == 0
    assert "no time left for linear to try threshold" in done.err
