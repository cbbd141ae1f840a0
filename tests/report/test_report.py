import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from sklearn.metrics import average_precision_score

import brickbat
from brickbat.corpora.corpus import Corpus
from brickbat.report.methods import cite_corpus, cite_member
from brickbat.runs import write_run
from brickbat.training.cross_validation import all_systems, vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import load_task

MARKUP = '</style></title><script>alert(1)</script><img src="x.png">{{7*7}}'
NAMES = {"NOT": "NOT", "OFF": f"={MARKUP}", "SPAM": "long" * 40}
MISLABELLED = f"@you idiot moron clown <script>x</script> {'w' * 99} idiot moron clown"
PROBE = """
<iframe src="run/report.html" width="360"></iframe><iframe src="run/report.html" width="1200"></iframe>
<body onload="document.body.textContent = JSON.stringify([...document.querySelectorAll('iframe')].map(
  ({contentDocument: page, contentWindow: view}) => {
    const folded = !page.querySelector('blockquote').checkVisibility();
    page.querySelectorAll('details').forEach(it => it.open = true);
    return {
      folded,
      overflow: page.documentElement.scrollWidth > view.innerWidth,
      active: page.querySelectorAll('script, img, link, iframe, [src]').length,
      drawn: [...page.querySelectorAll('polyline')].filter(it => it.getBoundingClientRect().width).length,
      quoted: page.querySelector('blockquote').textContent,
    };
  }))">"""


@pytest.fixture(scope="module")
def corpus(posts):
    clean = posts(150, tuple(NAMES))
    labels = tuple(NAMES[label] for label in clean.labels)
    return Corpus(f"<b>{'posts' * 30}", clean.ids, (MISLABELLED, *clean.texts[1:]), labels)


@pytest.fixture(scope="module")
def run(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("report") / "run"
    return brickbat.train(corpus, folder, members="words,linear", folds=3, jobs=1).folder


def words(run):
    page = (run / "report.html").read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def test_the_figures_are_those_of_the_run_s_files(run, read_csv):
    page, rows = words(run), read_csv(run / "oof.csv")
    score = float(read_csv(run / "scores.csv")[-1]["macro_f1"])
    low, high = re.search(r"probably (\S+) to (\S+) ", page).groups()
    assert f"{score:.3f} macro-F1 On 150 posts" in page
    assert float(low) < score <= float(high)
    average = average_precision_score(
        [it["label"] == "NOT" for it in rows], [float(it["p_NOT"]) for it in rows]
    )
    assert re.search(rf"NOT 50 posts, F1 \S+ average precision {average:.3f}", page)


def test_a_wrong_label_is_found(run, read_csv):
    mistakes = read_csv(run / "mistakes.csv")
    wrong = {row["id"] for row in read_csv(run / "oof.csv") if row["label"] != row["prediction"]}
    assert {row["id"] for row in mistakes} == wrong
    assert [row["text"] for row in mistakes if row["likely_wrong_label"] == "True"] == [f"'{MISLABELLED}"]


def test_without_texts_no_file_quotes_a_post(run, corpus, cli, save_csv, tmp_path):
    shared = shutil.copytree(run, tmp_path / "run")
    data = save_csv(tmp_path / "posts.csv", corpus)
    assert cli("train", data, "--members", "words", "--folds", 3, "--no-texts", "--out", shared).status == 0
    assert not (shared / "rows.json.gz").exists()
    assert not [it for it in shared.rglob("*") if it.is_file() and b"idiot moron clown" in it.read_bytes()]
    assert "id r0: labelled NOT" in words(shared)
    assert "--no-texts" in cli("export", shared, "--student", "words", "--out", tmp_path / "small").err


def test_a_run_with_a_test_set_leaks_extra_rows_and_seeds(posts, tmp_path):
    corpus = posts()
    test = replace(posts(30, seed=1), texts=(*posts(30, seed=1).texts[:-1], corpus.texts[2].upper()))
    extra = posts(50, seed=2, name="more")
    run = brickbat.train(
        corpus, tmp_path, test=test, extra=extra, members="words,linear", seeds=2, folds=2, jobs=1
    )
    page = words(run.folder)
    assert "its best member? No Over the folds it is level with" in page
    assert all(
        it in page for it in ("On 30 test posts", "matching a test row: 1", "more: added25", "2 seeds")
    )


@pytest.mark.parametrize(
    ("members_lead", "p", "verdict"),
    [
        (-0.05, 0.01, "Yes Over the folds it is 0.050 ahead of linear, which is more than chance"),
        (-0.05, 0.3, "Not clearly Over the folds it is 0.050 ahead of linear, which chance could"),
        (0.05, 0.01, "No Over the folds it is 0.050 behind linear, which is more than chance"),
    ],
)
def test_a_study_s_verdict_is_against_a_member(posts, tmp_path, members_lead, p, verdict):
    task = load_task(posts())
    run = cross_validate(task, make_recipe(members="words,linear", folds=2, jobs=1))
    comparison = task.compare([vote_system(run, "an ablation"), *all_systems(run)])
    pairs = tuple(replace(it, difference=members_lead, p_holm=p) for it in comparison.pairs)
    assert f"best member? {verdict}" in words(
        write_run(tmp_path, run, replace(comparison, pairs=pairs)).folder
    )


def test_citations_follow_the_corpus_and_the_pretrained_model(posts):
    assert str(cite_corpus(posts(name="olid-a:test"))) == "olid-a:test (Zampieri et al. 2019)"
    assert str(cite_corpus(posts(name="folder/posts.csv"))) == "posts.csv"
    assert cite_member(brickbat.member("hf:FacebookAI/roberta-base")).credit == "Liu et al. 2019"
    assert cite_member(brickbat.member("roberta", model="mine")).reference == ""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_in_a_browser_it_fits_the_screen_and_text_stays_text(run, tmp_path):
    (probe := run.parent / "probe.html").write_text(PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        "chromium",
        *(f"--{it}" for it in flags.split()),
        f"--user-data-dir={tmp_path}",
        probe.as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r">(\[\{.*\}\])</body>", page)[1]))
    assert seen == [{"folded": True, "overflow": False, "active": 0, "drawn": 6, "quoted": MISLABELLED}] * 2


def test_the_methods_say_what_ran(posts, save_csv, tmp_path):
    assert str(cite_member(brickbat.member("roberta"))).startswith(
        "FacebookAI/roberta-base, cut to its lowest 10 layers, with the top 3 layers fine-tuned"
    )
    save_csv(tmp_path / "a.csv", posts()), save_csv(tmp_path / "b.csv", posts(seed=1))
    (tmp_path / "own.toml").write_text('train = "a.csv"\ndev = "b.csv"')
    run = brickbat.train(tmp_path / "own.toml", tmp_path / "run", members="words").folder
    assert "train and dev rows were merged" in words(run).partition("Methods, for a paper")[2]
