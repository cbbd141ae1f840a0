import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from brickbat.cache import Cache
from brickbat.members.spec import member
from brickbat.training import units
from brickbat.training.cross_validation import lay_out
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import Task
from brickbat.training.units import Unit


def keys(corpus, **options):
    run = lay_out(Task.of(corpus), make_recipe(**{"members": "linear", "folds": 2, **options}))
    return {unit.key for unit in run.units()}


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 1},
        {"folds": 3},
        {"balance": "weighted"},
        {"balance": "oversample"},
        {"settings": {"linear.c": 1}},
        {"settings": {"linear.cleaning": "none"}},
    ],
)
def test_what_can_change_a_result_changes_the_key(posts, options):
    assert not keys(posts()) & keys(posts(), **options)


@pytest.mark.parametrize("library", ["tensorflow", "emoji", "wordsegment"])
def test_a_library_s_version_changes_the_key(posts, monkeypatch, library):
    before, version = keys(posts(), members="cnn"), units._version
    monkeypatch.setattr(units, "_version", lambda name: "0" if name == library else version(name))
    assert not before & keys(posts(), members="cnn")


def test_the_thread_count_changes_a_transformer_s_key(posts, tiny_member, monkeypatch):
    before = keys(posts(), members=[tiny_member()])
    monkeypatch.setattr("brickbat.members.transformer.threads_per_unit", lambda: 99)
    assert not before & keys(posts(), members=[tiny_member()])


def test_changed_data_changes_the_key(posts):
    corpus = posts()
    assert not keys(corpus) & keys(replace(corpus, texts=("something new", *corpus.texts[1:])))


def test_a_changed_model_or_vector_file_changes_the_key(posts, tiny_encoder, tmp_path):
    vectors, found = tmp_path / "words.vec", []
    for version in (0, 1):
        shutil.copytree(tiny_encoder("roberta", version), tmp_path / "encoder", dirs_exist_ok=True)
        vectors.write_text(f"1 2\nidiot {version} 1\n")
        found.append(keys(posts(), members=f"fasttext,hf:{tmp_path / 'encoder'}", vectors=vectors))
    assert not found[0] & found[1]


@pytest.mark.parametrize(
    "options",
    [
        {"voting": "equal"},
        {"balance": "threshold"},
        {"balance": "focal"},
        {"seeds": 2},
        {"members": "words,linear"},
    ],
)
def test_other_options_reuse_the_units(posts, options):
    assert keys(posts()) <= keys(posts(), **options)


def test_only_new_or_damaged_units_are_trained(posts, empty_cache, monkeypatch):
    task = Task.of(posts())
    first = cross_validate(task, make_recipe(members="linear", jobs=1)).units()
    expected = first[2].probabilities()
    (first[2].folder / "weights.npz").write_bytes(b"cut short")
    trained, run = [], Unit.run
    monkeypatch.setattr(Unit, "run", lambda unit: trained.append(unit.title) or run(unit))
    cross_validate(task, make_recipe(members="linear,words", jobs=1))
    assert sorted(trained) == ["linear (seed 0, fold 3)", *(f"words (seed 0, fold {n})" for n in range(1, 6))]
    np.testing.assert_array_equal(first[2].probabilities(), expected)


def test_the_number_of_jobs_changes_nothing(posts, tiny_member, tmp_path, monkeypatch):
    recipe = make_recipe(
        members=["linear", "fasttext", member("cnn", max_epochs=3), tiny_member(epochs=2)], folds=2
    )
    results = []
    for jobs in (1, 2):
        monkeypatch.setenv("BRICKBAT_CACHE", str(tmp_path / str(jobs)))
        results.append(
            [
                unit.probabilities().tobytes()
                for unit in cross_validate(Task.of(posts()), replace(recipe, jobs=jobs)).units()
            ]
        )
    assert results[0] == results[1]


def test_a_full_cache_loses_its_oldest_idle_units(posts, empty_cache, monkeypatch):
    folders = [
        unit.folder for unit in cross_validate(Task.of(posts()), make_recipe(members="words", jobs=1)).units()
    ]
    for folder in folders[:2]:
        os.utime(folder, (0, 0))
    Cache("units").trim([])
    assert all(folder.exists() for folder in folders)
    monkeypatch.setenv("BRICKBAT_CACHE_GB", "0")
    Cache("units").trim([folders[0]])
    assert [folder.exists() for folder in folders] == [True, False, True, True, True]
