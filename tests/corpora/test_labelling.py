"""Several labels a post, and votes, as files hold them."""

import json

import numpy as np
import pytest

from brickbat.corpora.check import check
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import assign_folds
from brickbat.corpora.label_maps import map_labels
from brickbat.corpora.loading import load_corpus, load_data
from brickbat.corpora.targets import Targets
from brickbat.corpora.votes import agreement, with_votes
from brickbat.errors import InputError
from brickbat.tables.options import ReadOptions
from brickbat.tables.writing import write_table

POSTS = ["the first post", "a second post", "the third one", "a fourth post", "the fifth post"]


@pytest.fixture
def read(tmp_path):
    def load(columns, name="posts.csv", **options):
        columns = {"text": POSTS[: len(next(iter(columns.values())))]} | columns
        write_table(tmp_path / name, list(columns), zip(*columns.values(), strict=True))
        return load_corpus(tmp_path / name, ReadOptions(**options))

    return load


@pytest.mark.parametrize("label", ["Rude,spam", "2, 3", ["rude", "spam"]])
@pytest.mark.parametrize(
    ("no", "yes", "blank"), [("0", "1", ""), ("FALSE", "True", "NA"), ("0.0", "1.0", "-1")]
)
def test_columns_of_0_and_1(read, label, no, yes, blank):
    corpus = read({"rude": [yes, no, yes, no, blank], "spam": [yes, no, blank, blank, blank]}, label=label)
    assert corpus.labels == ("rude|spam", "[]", "rude|?spam", "?spam")
    assert corpus.counts() == {"rude": 2, "spam": 1}


@pytest.mark.parametrize(
    "cells",
    [
        ['["spam", "rude"]', "[]", '["Rude"]', ""],
        ["['rude', 'spam']", "[]", "['rude']", "NA"],
        ["rude|spam", "None", "rude", ""],
        ["spam, rude", "[]", "rude", ""],
        ["rude; spam", "[]", "rude", ""],
        [["rude", "spam"], [], ["rude"], None],
    ],
)
def test_a_column_of_lists(read, cells):
    corpus = read({"labels": cells}, "posts.jsonl")
    assert [it.lower() for it in corpus.labels] == ["rude|spam", "[]", "rude"]


@pytest.mark.parametrize(
    ("cells", "options", "exclusive"),
    [
        (["1. threats, and plans", "2. slurs", "none"], {}, True),
        (["hate, aimed", "hate, unaimed", "none"], {}, True),
        (['["OFF"]', '["NOT"]'], {}, True),
        (['["rude"]', "[]"], {}, False),
        (["a|b", "a", "c"], {}, False),
        (["a,b", "b,a"], {}, False),
        (["0,3,5", "3,1", "3"], {}, False),
        (["0,3", "0", "1", "0,8"], {"threshold": 0.5}, True),
        (["a,b", "a", "c"], {"label_map": {"a,b": "both"}}, True),
    ],
)
def test_what_is_a_list(read, cells, options, exclusive):
    assert read({"label": cells}, **options).exclusive == exclusive


def test_a_column_s_own_name_may_hold_a_comma(read):
    assert read({"rude, really": ["1", "0"]}, label="rude, really").exclusive


def test_labels_are_merged_and_dropped(read):
    columns = {"a": ["1", "0", "0"], "b": ["", "", "0"], "c": ["1", "1", "1"]}
    corpus = read(columns, label="a,b,c", label_map={"b": "a", "c": ""})
    assert (corpus.names, corpus.labels) == (("a",), ("a", "[]"))


def test_another_corpus_knows_only_its_own_labels(read):
    target = read({"a": ["1", "0"], "b": ["0", "1"]}, label="a,b")
    assert map_labels(read({"label": ["OFF", "NOT"]}), target, {"OFF": "b"}).labels == ("?a|b", "?a")
    assert map_labels(read({"label": ["B|c", "c"]}), target, {"c": ""}).labels == ("?a|b", "?a")
    with pytest.raises(InputError, match="--label-map c="):
        map_labels(read({"label": ["b|c", "c"]}), target)
    with pytest.raises(InputError, match="several labels"):
        map_labels(target, read({"label": ["a", "b"]}))


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"a": ["1", "0"], "b": ["0", "maybe"]}, {"label": "a,b"}, 'row 2: "maybe" is not 0 or 1'),
        ({"a": ["1", "0"], "b": ["0", "3"]}, {"label": "a,b"}, "--threshold 1"),
        ({"a": ["1", "0"], "b": ["0", "0.4"]}, {"label": "a,b"}, "--threshold 0.5"),
        ({"a": ["1", "0"], "b": ["0", "1"]}, {"label": "a,bb"}, 'no column "bb"'),
        ({"label": ["[0, 1, 0]", "[1, 1, 0]"]}, {}, "could be votes"),
        ({"label": ["1", "0"], "who": ["x", "y"]}, {"annotator": "who"}, "needs an id"),
        (
            {"label": ["1", "0"], "who": ["x", "y"], "n": ["1", "1"]},
            {"annotator": "who", "id": "n"},
            "different texts",
        ),
    ],
)
def test_refusals(read, columns, options, words):
    with pytest.raises(InputError, match=words):
        read(columns, **options)


def test_the_threshold_sets_the_gold_label_and_lies_at_a_half(read):
    targets = Targets.named(read({"label": ["0", "0.1", "0.2", "0.6", "1"]}, threshold=0.2), "01")
    assert targets.numbers.tolist() == [0, 0, 1, 1, 1]
    assert targets.shares[:, 1].tolist() == pytest.approx([0, 0.25, 0.5, 0.75, 1])


@pytest.fixture
def votes(tmp_path):
    cast = ["hate rude fine", "hate hate fine", "fine fine fine", "rude rude"]
    rows = [
        (post, POSTS[post], who, it) for post, own in enumerate(cast) for who, it in enumerate(own.split())
    ]
    rows = [(number, *row) for number, row in enumerate([*rows[::2], *rows[1::2]])]
    write_table(tmp_path / "votes.csv", ["id", "post_id", "text", "worker", "label"], rows)
    return tmp_path / "votes.csv"


def test_votes_become_a_majority_with_shares(votes):
    corpus = load_corpus(votes, ReadOptions(annotator="worker"))
    assert (corpus.ids, corpus.labels) == (("1", "2", "3"), ("hate", "fine", "rude"))
    assert Targets.named(corpus, ["fine", "hate", "rude"]).shares[0].tolist() == pytest.approx(
        [1 / 3, 2 / 3, 0]
    )
    merged = load_corpus(votes, ReadOptions(annotator="worker", label_map={"hate": "rude"}))
    assert merged.labels == ("rude", "rude", "fine", "rude")


def test_votes_in_lists_and_on_several_labels(read):
    assert read({"label": ["a|a|b", "b|b|b", "a|b"]}).labels == ("a", "b")
    columns = {"text": ["one post"] * 3, "id": "111", "who": "xyz", "a": "110", "b": ["0", "1", ""]}
    corpus = read(columns, label="a,b", annotator="who")
    assert (corpus.labels, corpus.shares) == (("a|?b",), ({"a": pytest.approx(2 / 3), "b": 0.5},))


def test_alpha_is_that_of_krippendorff_s_own_example():
    """Example C of "Computing Krippendorff's Alpha-Reliability" (2011), whose answer is 0.743."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert agreement(with_votes(Corpus.of_texts(units), units))["label"].alpha == pytest.approx(
        0.743, abs=5e-4
    )


def test_the_check_gives_the_agreement(votes, cli):
    found = json.loads(cli("check", votes, "--annotator", "worker", "--json").out)
    # Of 11 votes, 5 are fine, 3 hate and 3 rude. The posts' disagreements are 3, 2, 0 and 0.
    assert found["agreement"]["label"]["alpha"] == pytest.approx(1 - 5 / ((121 - 43) / 10))
    assert "Krippendorff's alpha is 0.359" in cli("check", votes, "--annotator", "worker").out
    assert "--annotator" in cli("check", votes).out


def test_folds_are_stratified_for_every_label_and_keep_groups():
    random = np.random.default_rng(0)
    gold = (random.random((3000, 5)) < [0.5, 0.2, 0.05, 0.01, 0.004]).astype(int)
    gold[random.random(gold.shape) < 0.2] = -1
    family = np.unique(random.integers(1500, size=3000), return_inverse=True)[1]
    folds = assign_folds(gold, family, 5, 0)
    assert len(set(zip(family, folds, strict=True))) == len(set(family))
    counts = np.array([(gold[folds == fold] == 1).sum(axis=0) for fold in range(5)])
    assert (np.ptp(counts, axis=0) <= np.maximum(1, 0.1 * counts.mean(axis=0))).all()


def test_the_open_corpora(corpora):
    labels = "toxic,severe_toxic,obscene,threat,insult,identity_hate"
    jigsaw = check(corpora / "open/jigsaw_toxic.csv.gz", ReadOptions(label=labels, split="none")).as_json()
    assert list(jigsaw["labels"].values()) == [13227, 637, 3290, 185, 3064, 544]
    assert jigsaw["unknown"]["threat"] == 52214 - 22996
    cad = load_data(corpora / "open/cad.csv.gz").training
    assert len(cad.names) == 5 and "CounterSpeech" in cad.names


def test_a_row_of_totals_is_no_post(read):
    assert len(read({"text": [*POSTS[:3], ""], "a": "1102", "b": "1113"}, label="a,b")) == 3


def test_votes_are_gold_labels_for_compare(votes, cli, tmp_path):
    write_table(tmp_path / "guesses.csv", ["post_id", "prediction"], [(3, "rude"), (2, "fine"), (1, "hate")])
    done = cli("compare", "--gold", votes, "--annotator", "worker", tmp_path / "guesses.csv", "--json")
    found = json.loads(done.out or "{}")
    assert (found.get("rows"), *found.get("scores", {}).values()) == (3, 1), done.err


def test_a_description_takes_several_labels_and_votes(votes, tmp_path):
    (tmp_path / "a.csv").write_text("text,a,b\nthe first post,1,0\na second post,0,\n")
    (tmp_path / "a.toml").write_text('train = { file = "a.csv", label = "a,b" }')
    (tmp_path / "b.toml").write_text('train = { file = "votes.csv", annotator = "worker" }')
    assert load_corpus(tmp_path / "a.toml").labels == ("a", "?b")
    assert load_corpus(tmp_path / "b.toml").labels == ("hate", "fine", "rude")
