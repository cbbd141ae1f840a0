"""The rules that keep scores honest, in the order of docs/scores.md."""

import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brickbat
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import load_corpus
from brickbat.corpora.overlap import seen_in_pretraining
from brickbat.corpora.targets import Targets
from brickbat.errors import InputError
from brickbat.runs import demo_corpus
from brickbat.storage import read_json
from brickbat.tables.options import ReadOptions
from brickbat.tables.writing import write_table
from brickbat.text.keys import duplicate_keys
from brickbat.training.cross_validation import lay_out, vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.layout import Layout
from brickbat.training.recipe import make_recipe
from brickbat.training.task import Task

CHANCE = 0.6


def coin_flips(rows, seed=0):
    """Random words with random labels: only a leak can score above chance."""
    random = Random(seed)
    texts = [
        " ".join("".join(random.choices("abcdefghijklmnop", k=6)) for _ in range(6)) for _ in range(rows)
    ]
    return corpus_of(texts, random.choices(["A", "B"], k=rows))


def corpus_of(texts, labels, groups=()):
    return Corpus("made", tuple(map(str, range(len(texts)))), tuple(texts), tuple(labels), tuple(groups))


def disguised(corpus):
    forms = ("@someone {}!!", "{} https://t.co/x1", "{}")
    texts = [form.format(text.upper() if form == "{}" else text) for form in forms for text in corpus.texts]
    return corpus_of(texts, corpus.labels * 3)


def scores(corpus, test=None, **options):
    run = cross_validate(Task.of(corpus, test), make_recipe(members="words", **options, jobs=1))
    return {split: it.macro_f1 for split, it in vote_system(run).outcomes[0].scores.items()}


def test_the_probe_would_show_a_leak():
    flips = coin_flips(300)
    copies = corpus_of(
        [f"{text} {word}" for word in ("one", "two", "six") for text in flips.texts], flips.labels * 3
    )
    assert scores(copies)["oof"] > 0.8


def test_near_duplicates_share_a_fold():
    assert scores(disguised(coin_flips(300)))["oof"] < CHANCE


def test_rows_of_one_group_share_a_fold():
    flips = coin_flips(300)
    texts = [f"{text} {word}" for word in ("one", "two", "six") for text in flips.texts]
    assert scores(corpus_of(texts, flips.labels * 3, flips.ids * 3))["oof"] < CHANCE


def test_oversampling_sees_only_the_training_rows():
    flips = coin_flips(600)
    rare = flips.take(row for row, label in enumerate(flips.labels) if label == "A" or row % 3 == 0)
    assert scores(rare, balance="oversample:ratio=1")["oof"] < CHANCE


def test_vocabularies_see_only_the_training_rows():
    run = cross_validate(Task.of(disguised(coin_flips(40))), make_recipe(members="words", jobs=1))
    for unit in run.units():
        vocabulary = set(read_json(unit.folder / "words.json"))
        assert len(vocabulary) > 100
        assert (
            not {word for text in unit.held_out for word in text.lower().split() if len(word) == 6}
            & vocabulary
        )


@pytest.mark.skipif(not shutil.which("apertium"), reason="Apertium is not installed")
def test_a_paraphrase_follows_its_original():
    demo = demo_corpus().take(range(100))
    tagged = replace(demo, texts=tuple(f"{text} 77{row:03}" for row, text in enumerate(demo.texts)))
    run = lay_out(
        Task.of(tagged),
        make_recipe(members="words", balance="back-translate", folds=2, pivots="es", sentences=False),
    )
    for unit in run.units():
        taught = unit.lesson.examples.texts
        assert len(taught) > 100 - len(unit.held_out)
        assert set(unit.held_out) <= set(tagged.texts)
        assert not any(text[-5:] in other for text in unit.held_out for other in taught)


@pytest.mark.parametrize("balance", [None, "external:ratio=1"])
def test_an_extra_corpus_that_copies_held_out_and_test_rows_lifts_nothing(balance):
    flips, test = coin_flips(500), coin_flips(300, seed=1)
    corpus = flips.take(row for row, label in enumerate(flips.labels) if label == "A" or row % 2)
    copy = disguised(corpus_of(corpus.texts + test.texts, corpus.labels + test.labels))
    assert max(scores(corpus, test, extra=copy, balance=balance).values()) < CHANCE
    run = lay_out(Task.of(corpus, test), make_recipe(members="words", extra=copy, balance=balance))
    assert run.counts["made: removed as leaks"] > 0
    for unit in run.units():
        assert not set(duplicate_keys(unit.lesson.examples.texts)) & set(
            duplicate_keys([*unit.held_out, *test.texts])
        )


def test_extra_corpora_merge_fold_by_fold_and_are_never_validated_on():
    corpus, extra = coin_flips(100), coin_flips(200, seed=1)
    run = lay_out(Task.of(corpus), make_recipe(members="words", extra=extra))
    assert sorted(text for unit in run.units() for text in unit.held_out) == sorted(corpus.texts)
    assert {sum(text in unit.lesson.examples.texts for unit in run.units()) for text in extra.texts} == {4}
    assert run.counts == {"made: added": 160, "made: removed as leaks": 0}


def test_test_labels_change_no_unit_weight_or_threshold(posts):
    corpus, test = posts(), posts(40, seed=1)
    runs = [
        cross_validate(Task.of(corpus, it), make_recipe(members="words,linear", jobs=1))
        for it in (test, replace(test, labels=test.labels[1:] + test.labels[:1]))
    ]
    first, second = (vote_system(run).outcomes[0] for run in runs)
    assert [unit.folder for unit in runs[0].units()] == [unit.folder for unit in runs[1].units()]
    assert first.vote == second.vote
    np.testing.assert_array_equal(first.test.probabilities, second.test.probabilities)
    assert first.scores["test"] != second.scores["test"]


def test_the_held_out_fold_picks_no_epoch_unless_asked_and_then_the_run_says_so(posts):
    task = Task.of(posts())
    default = lay_out(task, make_recipe(members="cnn-bilstm"))
    asked = lay_out(task, make_recipe(members="cnn-bilstm", settings={"cnn-bilstm.patience": 2}))
    assert all(unit.lesson.validation is None for unit in default.units())
    assert not any(spec.settings.get("patience") for spec in make_recipe().members)
    assert all(unit.lesson.validation.texts == unit.held_out for unit in asked.units())
    assert any("optimistic" in note for note in asked.notes)


def test_the_ensemble_s_out_of_fold_score_is_cross_fitted():
    run = cross_validate(Task.of(demo_corpus()), make_recipe(members="words,linear", jobs=1))
    first = run.rounds[0].folds == 0
    flipped = replace(
        run, task=replace(run.task, targets=Targets.of(np.where(first, 1 - run.task.gold, run.task.gold), 2))
    )
    before, after = (vote_system(it).outcomes[0] for it in (run, flipped))
    assert before.vote != after.vote
    np.testing.assert_array_equal(
        before.out_of_fold.probabilities[first], after.out_of_fold.probabilities[first]
    )


def test_training_rows_that_match_the_test_set_are_dropped_and_counted():
    corpus, test = coin_flips(200), coin_flips(300, seed=1)
    copies = disguised(test)
    leaky = corpus_of(corpus.texts + copies.texts, corpus.labels + copies.labels)
    task = Task.of(leaky, test)
    assert (task.dropped, len(task.corpus), len(task.test)) == (900, 200, 300)
    assert "Training rows dropped because they match a test row: 900." in task.notes()
    assert scores(leaky, test)["test"] < CHANCE


@settings(max_examples=12)
@given(
    st.lists(st.sampled_from(["copy", "group"]), min_size=3, max_size=3),
    st.sampled_from(["train", "test", "extra"]),
    st.integers(0, 99),
)
def test_no_way_of_linking_rows_lifts_a_score(tmp_path_factory, links, last_part, seed):
    """Each coin flip has four rows, linked by copy or by group, in the splits and in an extra file."""
    flips, rows = coin_flips(400, seed), {"own": [], "extra": []}
    for number, (text, label) in enumerate(zip(flips.texts, flips.labels, strict=True)):
        tested, thread = number % 3 == 0, f"g{number}"
        rows["own"].append([text, label, thread, "test" if tested else "train"])
        parts = ["train", "dev", last_part if tested or last_part == "extra" else "train"]
        for link, part, mark in zip(links, parts, "abc", strict=True):
            linked, group = (f"@{mark} {text.upper()}!", "") if link == "copy" else (f"{text} {mark}", thread)
            file, split = ("extra", "train") if part == "extra" else ("own", part)
            rows[file].append([linked, label, group, split])
    folder = tmp_path_factory.mktemp("links")
    for name, own in rows.items():
        write_table(folder / f"{name}.csv", ["text", "label", "thread", "split"], own)
    extra = [folder / "extra.csv"] * bool(rows["extra"])
    result = brickbat.train(
        folder / "own.csv", folder / "run", members="words", options=ReadOptions(group="thread"), extra=extra
    )
    assert max(it.macro_f1 for it in result.comparison.systems[-1].outcomes[0].scores.values()) < 0.65


def test_training_rows_in_a_test_row_s_group_are_dropped_and_counted(cli, tmp_path, read_csv):
    flips = coin_flips(200)
    for name, rows in (("train", range(150)), ("test", range(150, 200))):
        write_table(
            tmp_path / f"{name}.csv",
            ["text", "label", "thread"],
            ([flips.texts[it], flips.labels[it], it % 140] for it in rows),
        )
    done = cli(
        "train",
        tmp_path / "train.csv",
        "--test",
        tmp_path / "test.csv",
        "--group",
        "thread",
        "--members",
        "words",
        "--out",
        tmp_path / "run",
    )
    assert "or share a group with one: 50." in done.err
    assert [len(read_csv(tmp_path / "run" / it)) for it in ("oof.csv", "predictions.csv")] == [100, 50]


def test_a_giant_group_is_refused():
    flips = coin_flips(200)
    with pytest.raises(InputError, match=r"170 rows of 200 are one group.*Leave out --group"):
        lay_out(
            Task.of(replace(flips, groups=("one",) * 170 + flips.ids[170:])), make_recipe(members="words")
        )


def test_toxic_bert_gives_way_where_it_has_seen_the_corpus(corpora):
    jigsaw, olid = load_corpus("jigsaw-toxic-sample"), load_corpus("olid-a")
    assert seen_in_pretraining("unitary/toxic-bert", jigsaw).all()
    assert seen_in_pretraining("unitary/toxic-bert", olid).sum() < 10
    layout = Layout.__new__(Layout)
    layout.notes, members = [], make_recipe().members
    assert layout._unspoilt(Task.of(olid), members) == members
    plain = layout._unspoilt(Task.of(olid, replace(jigsaw, labels=())), members)[-1]
    assert (plain.name, plain.settings["model"]) == ("bert", "google-bert/bert-base-uncased")
    assert "takes its place" in layout.notes[-1]
