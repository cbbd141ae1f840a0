import csv
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.text.keys import duplicate_keys


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("@USER You're SO wrong!!! URL", "youresowrong"),
        ("you’re so wrong 😂 https://t.co/aB3 @bob_1", "youresowrong"),
        ("thanks@bob www.example.com/a url", "thanks"),
        ("curl urls", "curlurls"),
        ("salt &amp;amp; pepper &#128514;", "saltpepper"),
        ("room 101", "room101"),
        ("id\u200biоt", "idiot"),
        ("Ｉｄｉｏｔ 𝐢𝐝𝐢𝐨𝐭", "idiotidiot"),
        ("kiss my аѕѕ", "kissmyass"),
        ("so happy ð\x9f\x98\x8a â\x80¦", "sohappy"),
        ("Ты ДУРАК, @иван!", "тыдурак"),
        ("STRASSE Straße", "strassestrasse"),
        ("@bob你好，世界 https://t.co/x再见", "你好世界再见"),
        ("तुम कौन हो?", "तुमकौनहो"),
        ("می\u200cروم", "میروم"),
        (" 😂😂 ", "😂😂"),
        (" @USER URL\n", "@USER URL"),
        ("\ud83d", "\ufffd"),
        ("", ""),
    ],
)
def test_key(text, key):
    assert duplicate_keys([text]) == [key]


@pytest.mark.parametrize("texts", [("कम", "काम"), ("año", "ano"), ("сор", "cop"), ("😂", "😡"), ("٣", "٤")])
def test_different_texts_keep_different_keys(texts):
    assert len(set(duplicate_keys(texts))) == 2


@given(st.text("abcXYZéñüДЖйё한글が漢19 .,!", min_size=1).filter(lambda text: text.strip(" .,!")))
def test_decoration_does_not_hide_a_duplicate(text):
    copies = [
        text,
        f"@someone {text} http://t.co/x1 🙄",
        unicodedata.normalize("NFD", text),
        "\u200b".join(text),
    ]
    assert len(set(duplicate_keys(copies))) == 1


def test_finds_the_known_overlaps_of_public_corpora(corpora):
    def keys_of(split):
        lines = (corpora / "tweeteval" / "hate" / f"{split}_text.txt").read_bytes().decode().split("\n")
        return set(duplicate_keys(lines)) - {""}

    ami = []
    for path in (corpora / "ami2018").glob("*.tsv"):
        with path.open(encoding="utf-8", newline="") as file:
            ami += [row[1] for row in csv.reader(file, delimiter="\t")]
    train = keys_of("train")
    known = train | keys_of("val")
    assert len(train & keys_of("test")) == 255
    assert sum(key in known for key in duplicate_keys(ami)) == 4966
