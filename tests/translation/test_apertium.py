import pytest

from brickbat.errors import BrickbatError, InputError
from brickbat.translation import apertium
from brickbat.translation.apertium import Apertium
from brickbat.translation.translator import FAILED, TOO_LONG

POSTS = ["@USER @USER You are a liar &amp; I can't stand you URL", "She keeps talking shit about my friends"]


@pytest.fixture
def installed():
    try:
        Apertium("en").check(Apertium.default_pivots)
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def stand_in(tmp_path, monkeypatch, empty_cache):
    """Puts a shell script on the path in Apertium's place."""

    def install(script):
        (tmp_path / "apertium").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "apertium").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    return install


def test_pivots_are_used_in_order_and_oversample_adds_the_rest(installed, grow):
    added, report = grow("oversample,back-translate", POSTS)
    assert len(added) == 10
    assert report["back-translate: through es"] == 2
    assert report["oversample: added"] == report["back-translate: short of the target"]
    assert {text.startswith("@USER @USER ") and text.endswith(" URL") for text in added if "&" in text} == {
        True
    }
    assert not any("&amp" in text or "*" in text for text in set(added) - set(POSTS))


def test_awkward_texts_keep_their_places_and_are_cached(installed, monkeypatch):
    texts = [
        "the cat \uffff sleeps",
        "\0",
        "red",
        "dog [^$/\\<>{}] 😡 \ud800",
        "a\n\nhouse",
        "no " * 9000,
        "water",
    ]
    results = Apertium("en").translate(texts, "es", back=False)
    for number, word in {0: "gato", 2: "rojo", 3: "[^$/\\<>{}] 😡", 4: "casa", 6: "agua"}.items():
        assert word in results[number].text.lower()
    assert (results[1].text, results[5]) == ("", TOO_LONG)
    monkeypatch.delattr(apertium, "_run")
    assert Apertium("en").translate(texts, "es", back=False) == results


def test_a_text_that_swallows_the_rest_is_singled_out(stand_in):
    stand_in('[ "$1" = -u ] && sed /poison/Q')
    results = Apertium("en").translate(["one", "poison", "three", "four"], "es", back=False)
    assert [result.text or result for result in results] == ["one", FAILED, "three", "four"]


def test_a_broken_pair_stops_the_run(stand_in):
    stand_in("exit 1")
    with pytest.raises(BrickbatError, match="Reinstall"):
        Apertium("en").translate(["one"], "es", back=False)


def test_a_missing_pair_gets_the_install_line(grow, stand_in, monkeypatch):
    stand_in("echo eng-spa spa-eng en-gl gl-en")
    with pytest.raises(InputError, match="apt install apertium apertium-eng-cat\n"):
        grow("back-translate", POSTS)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(
        InputError, match="apt install apertium apertium-eng-spa apertium-eng-cat apertium-en-gl"
    ):
        grow("back-translate", POSTS)


@pytest.mark.parametrize(
    ("resources", "message"),
    [
        ({"language": "de"}, "English only"),
        ({"pivots": ("de",)}, "ca, eo, es, gl"),
        ({"pivots": ("en",)}, "own language"),
        ({"translator": "apertum"}, 'Did you mean "apertium"'),
        ({"translator": "apertium:es"}, "--pivots"),
    ],
)
def test_what_cannot_work_is_refused(grow, resources, message):
    with pytest.raises(InputError, match=message):
        grow("back-translate", POSTS, **resources)


def test_a_pair_s_rules_are_part_of_the_cache_key(stand_in, tmp_path, monkeypatch):
    stand_in("echo 1.0")
    monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))
    (tmp_path / "modes").mkdir()
    (tmp_path / "modes" / "eng-spa.mode").write_text(f"lt-proc '{tmp_path / 'rules.bin'}' | more")
    keys = []
    for rules in ("old", "newer"):
        (tmp_path / "rules.bin").write_text(rules)
        keys.append(apertium._installation("eng-spa"))
    assert keys[0] != keys[1]
