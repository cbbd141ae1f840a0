import tracemalloc
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brickbat
from brickbat.corpora.targets import Examples
from brickbat.members.member import Lesson
from brickbat.members.spec import member
from brickbat.runs import demo_corpus
from brickbat.text.sentences import WINDOW, split_sentences, split_windows


@given(
    st.lists(st.text(st.characters(categories=["L", "So"]), min_size=1, max_size=9), min_size=1, max_size=400)
)
def test_windows_are_short_and_hold_every_pair_of_words(words):
    windows = split_windows(" ".join(words))
    assert max(len(window.encode()) for window in windows) <= WINDOW
    assert all(any(word in window.split(" ") for window in windows) for word in words)


def test_a_text_without_spaces_is_covered():
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
    assert set("".join(split_windows(text))) == set(text)


FRIENDLY = [
    "We drove up to the lake on Saturday morning and stopped for coffee on the way.",
    "Thanks for the recipe, it worked well!",
    "Does the number nine bus stop by the pool?",
    "The library has extended its opening hours.",
]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("@USER @USER One sentence, at 3.5 on www.example.org. URL", []),
        ("Hello there.You fool!!! 🖕", ["Hello there.", "You fool!!! ", "🖕"]),
        ('He said "go." Then\nleft...', ['He said "go." ', "Then\n", "left..."]),
        ("你好。你是白痴！", ["你好。", "你是白痴！"]),
    ],
)
def test_sentences(text, sentences):
    assert split_sentences(text) == sentences


@pytest.fixture(scope="module", params=["linear", "words", "export"])
def model(request, tmp_path_factory):
    demo, folder = demo_corpus(), tmp_path_factory.mktemp("long")
    numbered = replace(demo, labels=tuple({"NOT": "b", "OFF": "a"}[it] for it in demo.labels))
    members = "words" if request.param == "words" else "linear"
    run = brickbat.train(numbered.take(range(450)), folder / "run", members=members, harmless="b").folder
    return brickbat.load(
        brickbat.export(run, folder / "small", "words").folder if request.param == "export" else run
    )


@pytest.mark.parametrize("layout", ["{0} {insult}", "{insult}\n{1} {2}", "{0} {1} {2} {3} " * 2 + "{insult}"])
def test_friendly_sentences_hide_little_abuse(model, layout):
    unseen = demo_corpus().take(range(450, 593))
    insults = np.array(list(compress(unseen.texts, np.array(unseen.labels) == "OFF")))
    caught = insults[model.predict(insults) == "a"]
    assert len(caught) > 15
    assert np.mean(model.predict([layout.format(*FRIENDLY, insult=it) for it in caught]) == "a") >= 0.88


def test_length_alone_flags_nothing(model):
    demo = demo_corpus()
    harmless = np.array([f"{it}." for it in compress(demo.texts, np.array(demo.labels) == "NOT")])
    harmless, random = harmless[model.predict(harmless) == "b"], np.random.default_rng(0)
    assert set(model.predict([" ".join(random.choice(harmless, size)) for size in (3, 30, 250) * 10])) == {
        "b"
    }


def test_without_a_harmless_class_a_long_text_is_the_mean_of_its_windows(posts):
    member_ = member("linear").fit(Lesson(Examples.labelled(posts().texts, np.arange(120) % 3 // 2, 2)))
    text = " ".join(posts(seed=1).texts)
    np.testing.assert_allclose(
        member_.predict_proba([text])[0], member_.predict_proba(split_windows(text)).mean(axis=0)
    )


def test_memory_does_not_grow_with_the_number_of_long_texts(model):
    def peak(rows):
        tracemalloc.start()
        try:
            model.predict(["fine words " * 2700] * rows)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40) < 1.3 * peak(10)
