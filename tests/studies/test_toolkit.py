from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from brickbat import InputError
from brickbat.markup import Bold
from brickbat.studies import (
    against,
    columns_by_seeds,
    cross_validate_all,
    hold_out,
    make_recipe,
    p_value,
    results_folder,
    scored,
    split_off_test,
    spread,
    vote_system,
    word_vectors,
)
from brickbat.text.keys import duplicate_keys
from brickbat.text.vectors import read_vectors
from brickbat.training.task import Task
from brickbat.training.units import Unit


@pytest.fixture
def repeated(posts):
    """Every post twice, the second time in capitals."""
    twice = posts(150).take([*range(150), *range(150)])
    return replace(twice, texts=(*twice.texts[:150], *map(str.upper, twice.texts[150:])))


def test_a_split_keeps_copies_on_one_side_and_loses_no_row(repeated):
    task = split_off_test(repeated)
    assert (len(task.corpus), len(task.test), task.dropped) == (240, 60, 0)
    assert task.test.counts() == {"NOT": 40, "OFF": 20}


def test_a_holdout_trains_on_no_validation_or_test_row(repeated, empty_cache, monkeypatch):
    task, units, run = split_off_test(repeated), [], Unit.run
    monkeypatch.setattr(Unit, "run", lambda unit: units.append(unit) or run(unit))
    recipe = make_recipe(members="words", balance="oversample:ratio=1", extra=[repeated], folds=4, seeds=2)
    result = hold_out(task, {"merged": recipe})["merged"]
    assert len(units) == 2 and units[0].held_out == units[1].held_out and len(units[0].held_out) == 120
    for unit in units:
        assert not set(duplicate_keys(unit.lesson.examples.texts)) & set(duplicate_keys(unit.held_out))
    assert result.predictions.shape == (2, 60) and result.macro_f1(task.test_gold).min() > 0.9
    flipped = hold_out(replace(task, test_gold=1 - task.test_gold), {"merged": recipe})["merged"]
    assert np.array_equal(flipped.predictions, result.predictions)


def test_recipes_that_run_together_keep_their_own_results(posts):
    noisy = replace(posts(), texts=posts(labels=("NOT", "OFF")).texts)
    recipes = {c: make_recipe(members="words", settings={"words.c": c}) for c in (0.01, 100)}
    together = cross_validate_all(Task.of(noisy), recipes)
    found = {c: vote_system(run).outcomes[0].out_of_fold.leaning for c, run in together.items()}
    assert np.ptp(found[0.01][:, 0]) < np.ptp(found[100][:, 0])


def test_vectors_do_not_depend_on_the_task_s_rows_among_their_sources(posts):
    task, others = Task.of(posts(30), posts(10, seed=1)), posts(200, seed=2)
    path = word_vectors([others], [task], size=8)
    assert word_vectors([others, task.corpus, task.test], [task], size=8) == path
    assert {word: len(it) for word, it in read_vectors(path, ["idiot", "absent"]).items()} == {"idiot": 8}


def test_welch_sets_the_bold():
    scores = {"low": [0.60, 0.61, 0.62], "near": [0.69, 0.71, 0.72], "best": [0.70, 0.71, 0.73]}
    scores = {name: np.array(own) for name, own in scores.items()}
    cells = columns_by_seeds(scores)
    assert [isinstance(it["macro-F1"].text, Bold) for it in cells.values()] == [False, True, True]
    alone = stats.ttest_ind(scores["low"], scores["best"], equal_var=False).pvalue
    assert cells["low"]["p vs best"].value == pytest.approx(3 * alone)
    assert against("best", scores)["low"] == pytest.approx(2 * alone)


def test_labels_are_scored_as_scikit_learn_scores_them():
    assert scored([*"aabbc"], [*"abbbb"])["macro-F1"].value == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)


def test_a_table_keeps_text_as_text_and_numbers_exact(tmp_path, read_csv):
    rows = [{"name": "=a_b|c", "F1": spread([0.5, 0.7], bold=True), "p": p_value(0.00012)}, {"name": "other"}]
    with results_folder(tmp_path, "Mine", "toy") as results:
        results.table("first", rows, "100% mine")
        with results.plot("second", "A plot.") as (axes,):
            axes.plot([1, 2], label=r"$\broken{$")
    first, second = read_csv(tmp_path / "first.csv")
    assert first["name"] == "'=a_b|c" and second["F1"] == ""
    assert [float(first[it]) for it in ("F1", "F1 sd", "p")] == pytest.approx([0.6, 0.02**0.5, 0.00012])
    assert r"| =a\_b\|c | **0.600 ± 0.141** | \<0.001 |" in (tmp_path / "README.md").read_text("utf-8")
    assert r"\textbf{0.600 $\pm$ 0.141}" in (tmp_path / "first.tex").read_text("utf-8")
    assert (tmp_path / "second.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_study_keeps_the_earlier_results(tmp_path):
    with results_folder(tmp_path, "Mine", "toy") as results:
        results.table("first", [{"name": "old"}], "")
    before = {it.name: it.read_bytes() for it in tmp_path.iterdir()}
    with pytest.raises(KeyboardInterrupt), results_folder(tmp_path, "Mine", "toy") as results:
        results.table("first", [{"name": "new"}], "")
        raise KeyboardInterrupt
    assert {it.name: it.read_bytes() for it in tmp_path.iterdir()} == before


def test_a_study_refuses_a_folder_of_other_files(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="holds something else"), results_folder(tmp_path, "Mine", "toy"):
        pass


def test_a_line_up_brings_its_extra_corpora_unless_others_are_given(posts, save_csv, tmp_path):
    more = save_csv(tmp_path / "more.csv", posts(30))
    (lineup := tmp_path / "mine.toml").write_text(f"members = ['words']\nextra = ['{more}']")
    assert [len(it) for it in make_recipe(lineup=lineup).extra] == [30]
    assert [len(it) for it in make_recipe(lineup=lineup, extra=[posts(12)]).extra] == [12]
