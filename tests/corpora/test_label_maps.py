import pytest

from brickbat.corpora.catalogue import read_entry
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_maps import map_labels, parse_label_map, typed_map
from brickbat.errors import InputError


def own(*labels, meanings=None):
    return Corpus("mine", labels, labels, labels, meanings=meanings or {})


def named(name):
    """A row for each label of a catalogue corpus. Its text is that label."""
    meanings = {label: tuple(it) for label, it in read_entry(name).labels.items()}
    return own(*meanings, meanings=meanings)


def pairs(corpus):
    return dict(zip(corpus.texts, corpus.labels, strict=True))


@pytest.mark.parametrize(
    ("extra", "target", "expected"),
    [
        ("olid-a", "hasoc2020-en", {"NOT": "NOT", "OFF": "HOF"}),
        ("davidson", "olid-a", {"0": "OFF", "1": "OFF", "2": "NOT"}),
        ("twitter-hate-speech", "gibert2018", {"0": "noHate", "1": "hate"}),
        ("olid-c", "olid-b", {"IND": "TIN", "GRP": "TIN", "OTH": "TIN"}),
        ("ami2018", "cmsb", {"0": "FALSE", "1": "TRUE"}),
    ],
)
def test_catalogue_labels_map_by_meaning_and_never_by_name(extra, target, expected):
    assert pairs(map_labels(named(extra), named(target))) == expected


def test_a_users_labels_map_by_name():
    assert pairs(map_labels(own("not", "Offensive"), named("olid-a"))) == {"not": "NOT", "Offensive": "OFF"}
    assert pairs(map_labels(own("0.0", "1"), own("0", "1"))) == {"0.0": "0", "1": "1"}
    assert pairs(map_labels(named("hasoc2019-en"), own("not", "offensive"))) == {
        "NOT": "not",
        "HOF": "offensive",
    }


def test_the_explicit_map_comes_first_and_may_drop_rows():
    mapped = map_labels(named("founta2018"), named("olid-a"), parse_label_map("Spam=, abusive = not"))
    assert pairs(mapped) == {"normal": "NOT", "abusive": "NOT", "hateful": "OFF"}
    assert "left out 1 row labelled spam, as --label-map asks" in mapped.notes[0]


def test_an_unmapped_label_shows_the_map_to_type():
    with pytest.raises(InputError, match=r'"hate".*--label-map OFF=$'):
        map_labels(named("olid-a"), named("gibert2018"))
    with pytest.raises(InputError, match=r'no label "rude".*NOT, OFF'):
        map_labels(own("a"), named("olid-a"), {"a": "rude"})


def test_a_post_without_hate_may_still_be_rude():
    with pytest.raises(InputError, match=r"--label-map noHate=$"):
        map_labels(named("gibert2018"), named("olid-a"))


def test_labels_may_hold_commas():
    for label_map in ({"1. threats, plans": "a, b"}, {"a, b": "", "c": "d"}):
        assert parse_label_map(typed_map(label_map)) == label_map


def test_only_the_minority_labels():
    mapped = map_labels(named("founta2018"), named("gibert2018"), only=["hate"])
    assert pairs(mapped) == {"hateful": "hate"}
    assert sum("has no counterpart" in note for note in mapped.notes) == 2
    with pytest.raises(InputError, match="--label-map"):
        map_labels(own("hate", "odd"), named("gibert2018"), only=["hate"])
    with pytest.raises(InputError, match="--label-map"):
        map_labels(named("olid-a"), own("fine", "rude"), only=["rude"])


@pytest.mark.parametrize("text", ["HOF", "=OFF", "a=b=c", "a=b,A=c"])
def test_a_malformed_map_is_refused(text):
    with pytest.raises(InputError, match="--label-map"):
        parse_label_map(text)
