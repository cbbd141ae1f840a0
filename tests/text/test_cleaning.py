import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.errors import InputError
from brickbat.text.cleaning import RECIPES, STEPS, clean, expand_steps
from brickbat.text.keys import duplicate_keys
from brickbat.text.words import words

POST = "@ann @bob  Wh\u200bat a lоad of sh1t &amp; lies :) 😂 #FakeNews #stopthemadness https://t.co/x1"
FRAGMENTS = [*"@#&;:)*! \n\0\ud83d\u200d\ufe0f\u0301аa1😂𝐚", "http://", "&#0;", "&#xd800;", "f*ck", "URL"]
MESSY_TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=20).map("".join)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("kovacs", "@USER @USER What a load of sh1t & lies FakeNews stopthemadness URL"),
        (
            "ibrahim",
            "@USER What a load of shit & lies :) face with tears of joy Fake News stop the madness HTTP",
        ),
        ("none", POST),
    ],
)
def test_recipe(recipe, expected):
    assert clean([POST], [recipe]) == [expected]


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("entities", "&lt;3 &amp;amp; &#8220;x&#x201d; &QUOT;", '<3 & “x” "'),
        ("lookalikes", "ｆｕｌｌ 𝓯𝓪𝓷𝓬𝔂 ⓡⓘⓝⓖ ꜱᴍᴀʟʟ 🅱🅾🆇", "full fancy ring small box"),
        ("lookalikes", "you stuрid idiοt", "you stupid idiot"),
        ("lookalikes", "ты дyрaк, fuсk", "ты дурак, fuck"),
        ("lookalikes", "i\u200dd\u00adi\ufe0fo\u2060t n\u0336o\u0336", "idiot no"),
        ("lookalikes", "ду\u200cрак 白\u200b痴 cafe\u0301", "дурак 白痴 café"),
        ("links", "(see https://a.org/b?c=1), WWW.a.org.", "(see URL), URL."),
        ("links", "lookhttp://t.co/x pic.twitter.com/a1😂", "look URL URL😂"),
        ("url-to-http", "URL CURL URLs", "HTTP CURL URLs"),
        ("mentions", ".@ann@bob: hi @Müller's", ".@USER @USER: hi @USER's"),
        ("mentions", "你好@ann再见", "你好@USER再见"),
        ("one-mention", "@a @b, @c hi @d", "@a hi @d"),
        ("drop-hash-signs", "#one#two ##three #2020vision #भारत", "one two three 2020vision भारत"),
        (
            "split-hashtags",
            "#NASALaunch2020 #best_day #THANKYOU #привет_мир",
            "NASA Launch 2020 best day THANK YOU привет мир",
        ),
        ("drop-emoticons", "a:) b :-( c ;P d <3 e xD f ^_^ g -_-", "a b  c  d  e  f  g "),
        ("drop-emoji", "a👩🏽\u200d💻b🇫🇷c❤\ufe0fd", "a b c d"),
        ("drop-emoji", "a1\ufe0f\u20e3b", "a b"),
        ("emoji-words", "ok👍🏽🇫🇷", "ok thumbs up medium skin tone  France "),
        ("lowercase", "ÀB", "àb"),
        ("whitespace", " a\n\tb\x85\xa0c ", "a b c"),
    ],
)
def test_step(step, text, expected):
    assert clean([text], [step]) == [expected]


@pytest.mark.parametrize("recipe", ["kovacs", "ibrahim"])
@pytest.mark.parametrize(
    "text",
    [
        "Write to jo.b@example.com or a@b, 5 @ $3",
        "C# and F# are #1 at 10:30 (see 8) or (at 3:)",
        "f(x)=(1) if x<3 or y <3.5, C:/tmp, note:(a) B) D: awww.so",
        "pros&notes, AT&T; R&D &bogus; Acme™ ©2020 5μm x² ½",
        "Он сказал: «сор и роса», а я с iPhoneом",
        "Ο κόσμος είναι ωραίος, OK",
        "من می\u200cخواهم بروم",
        "क्\u200dष और क़िला",
        "你好，世界！（测试）こんにちは",
        "สวัสดี\u200bครับ",
    ],
)
def test_ordinary_text_survives(recipe, text):
    assert clean([text], [recipe]) == [text]


def test_emoji_sequences_are_not_disguises():
    text = "👨\u200d👩\u200d👧 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 🅰\ufe0f 👩🏽\u200d💻 ℹ\ufe0f"
    assert clean([text], ["lookalikes"]) == [text]


def test_damage_is_repaired_without_any_step():
    assert clean(["a\0b\ud83d", "\ud83d\ude02"], []) == ["a b\ufffd", "😂"]


def test_recipes_expand_to_steps_in_order():
    steps = expand_steps(["none", "kovacs", "lowercase"])
    assert steps == (*RECIPES["kovacs"].split(), "lowercase")
    assert expand_steps(steps) == steps


def test_unknown_step_suggests_the_nearest():
    with pytest.raises(InputError, match=r'Unknown cleaning step "kovac"\. Did you mean "kovacs"'):
        clean([], ["kovac"])


@given(MESSY_TEXT, st.lists(st.sampled_from([*STEPS, *RECIPES]), max_size=4))
def test_any_steps_give_text_that_can_be_stored(text, steps):
    [cleaned] = clean([text], steps)
    assert "\0" not in cleaned
    assert cleaned.encode(errors="replace").decode() == cleaned


@pytest.mark.parametrize(
    "unit",
    [
        *"a@#*:)& 1^_😂\u200d\u0f73",
        "#tag ",
        "#tag",
        "@ann ",
        "@ann",
        "a ",
        "&amp;",
        "www.",
        "аa",
        "😂\u200d",
        "\u0301\u0323",
    ],
)
def test_time_is_linear_in_repeated_text(unit):
    clean([POST], ["ibrahim"])
    text = "x: " + unit * (50_000 // len(unit)) + "é/#@_"
    start = time.process_time()
    for step in STEPS:
        clean([text], [step])
    duplicate_keys([text])
    words(text)
    # About 0.1 s when linear, and over ten when quadratic.
    assert time.process_time() - start < 2


def test_the_default_recipe_loads_nothing_heavy():
    script = (
        "import sys; from brickbat.text import cleaning, keys; cleaning.clean(['\\U0001f602'], ['kovacs']);"
        "print(sorted({'emoji', 'wordsegment', 'gensim', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_every_step_and_recipe_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in [*STEPS, *RECIPES] if f"`{name}`" not in page] == []
