import json

import numpy as np
import pytest

from brickbat.stats.breakdown import slice_scores
from brickbat.tables.writing import write_table


def test_equal_slices_are_seldom_named():
    named = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        gold = (random.random(600) < 0.2).astype(int)
        chosen = gold ^ (random.random(600) < 0.1)
        values = list(map(str, random.geometric(0.3, 600)))
        named += any(
            it.worse
            for it in slice_scores(values, gold, chosen, 2, np.arange(600), [1], chosen == 1).values()
        )
    assert named <= 1


@pytest.fixture
def mixed(posts, tmp_path):
    """In one language, nothing tells the abuse from the rest."""
    easy, hard = posts(300), posts(120, ("NOT",), seed=1)
    rows = [(text, label, "pt") for text, label in zip(easy.texts, easy.labels, strict=True)]
    rows += [
        (text, "NOT" if row % 4 else "OFF", "en" if row % 9 else "EN ") for row, text in enumerate(hard.texts)
    ]
    write_table(tmp_path / "mixed.csv", ["text", "label", "lang"], rows)
    return tmp_path / "mixed.csv"


def test_a_run_names_its_worse_slice(mixed, cli, read_csv, tmp_path):
    done = cli("train", mixed, "--by", "lang", "--members", "words", "--out", tmp_path / "run")
    good, bad = read_csv(tmp_path / "run" / "slices.csv")
    assert [(it["slice"], it["rows"], it["worse"]) for it in (good, bad)] == [
        ("pt", "300", "False"),
        ("en", "120", "True"),
    ]
    assert float(bad["recall_high"]) < 0.5 < float(good["recall_low"])
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "is clearly worse" in done.out and "is clearly worse" in page.partition("<nav>")[0]
    assert "of flags right" in page.partition("<nav>")[0]
    tables = (tmp_path / "run" / "significance.tex").read_text()
    assert r"\label{tab:mixed-systems}" in tables and "majority class & 0.408" in tables


def test_evaluate_gives_slices(mixed, posts, save_csv, cli, tmp_path):
    cli("train", save_csv(tmp_path / "a.csv", posts(seed=5)), "--members", "words", "--out", tmp_path / "run")
    found = json.loads(cli("evaluate", tmp_path / "run", mixed, "--by", "lang", "--json").out)["slices"]
    assert found["pt"]["macro_f1"]["value"] > 0.99 and found["en"]["flags"]["recall"]["value"] == 0
    assert "clearly worse" in cli("evaluate", tmp_path / "run", mixed, "--by", "lang").out
    assert "limit is 200" in cli("evaluate", tmp_path / "run", mixed, "--by", "text").err
