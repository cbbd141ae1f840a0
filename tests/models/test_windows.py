import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.data_sources.loading import load_corpus
from brickbat.experiments.training import demo_corpus
from brickbat.models.member import Examples, Lesson
from brickbat.models.spec import member
from brickbat.models.trained import TrainedMember
from brickbat.models.windows import WINDOW, split_windows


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


@pytest.mark.parametrize("off", [0, 1])
def test_abuse_at_the_end_of_a_long_comment_is_seen(off):
    corpus = demo_corpus()
    labels = [off if label == "OFF" else 1 - off for label in corpus.labels]
    trained = TrainedMember.fit(member("linear"), Lesson(Examples.labelled(corpus.texts, labels, 2)))
    harmless = "We walked to the market and then had lunch by the river. " * 200
    abuse = "You are a stupid, useless idiot and a pathetic moron. Shut up, you worthless clown."
    plain, abusive = trained.predict_proba([harmless, harmless + abuse])[:, off]
    assert trained.harmless == 1 - off
    assert abusive > 1.5 * plain


def test_the_harmless_class_is_found_where_it_is_small(corpora):
    corpus = load_corpus("davidson").take(range(0, 24000, 8))
    names = list(corpus.counts())
    examples = Examples.labelled(corpus.texts, [names.index(label) for label in corpus.labels], 3)
    found = names[TrainedMember.fit(member("linear"), Lesson(examples)).harmless]
    assert corpus.counts()[found] == sorted(corpus.counts().values())[1]  # "neither", with 17% of the rows
