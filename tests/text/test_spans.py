import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.text.spans import replace_spans, split_markup, word_spans


def test_only_prose_counts_as_words():
    text = "@USER don't f*ck😡up &amp; #MAGA 2nd URL https://t.co/ab, café हिंदी 笨蛋"
    assert [text[start:end] for start, end in word_spans(text)] == [
        *("don't", "f*ck", "up", "café", "हिंदी", "笨", "蛋")
    ]


def test_replacements_take_the_old_capitals():
    text = "Stop, I said STOP it"
    assert replace_spans(text, word_spans(text), ["go", "we", "x", "now", "y"]) == "Go, we x NOW y"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("@USER @bob you\nfool URL", ("@USER @bob", "you fool", "URL")),
        ("see:https://t.co/a1! me@home.org", ("", "see:! me@home.org", "https://t.co/a1")),
        ("CURL it", ("", "CURL it", "")),
    ],
)
def test_markup_is_set_aside(text, parts):
    assert split_markup(text) == parts


@given(st.text())
def test_spans_are_in_order_and_never_overlap(text):
    edges = [edge for span in word_spans(text) for edge in span]
    assert edges == sorted(edges)
