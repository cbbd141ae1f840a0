import pytest

from brickbat.errors import InputError
from brickbat.pretrained import find_pretrained
from brickbat.translation import local as local_translator
from brickbat.translation.local import LocalModels
from brickbat.translation.translator import TOO_LONG

TEXTS = ["you fool", "they were very rude today and you are such a silly fool", "fool " * 300]


@pytest.mark.parametrize("name", ["t5", "marian-{pivot}"])
def test_a_translation_does_not_depend_on_its_batch_and_is_cached(tiny_models, name, monkeypatch, tmp_path):
    def translate(texts):
        return LocalModels(f"{tiny_models / name}+{tiny_models / name}", "en").translate(texts, "de", False)

    monkeypatch.setenv("BRICKBAT_CACHE", str(tmp_path / "together"))
    together = translate(TEXTS)
    assert together[2] == TOO_LONG
    monkeypatch.setenv("BRICKBAT_CACHE", str(tmp_path / "alone"))
    assert [translate([text])[0] for text in TEXTS] == together
    monkeypatch.delattr(local_translator, "load_generator")
    assert translate(TEXTS) == together


@pytest.mark.parametrize(
    ("names", "pivots", "message"),
    [
        ("ROOT/t5", (), "OUT_MODEL\\+BACK_MODEL"),
        ("ROOT/bert+ROOT/t5", (), "as a translation model"),
        ("ROOT/t5+ROOT/t5", ("xx",), "language code"),
        ("ROOT/t5+ROOT/marian-de", ("de", "fr"), "Give one pivot"),
    ],
)
def test_what_cannot_work_is_refused(grow, tiny_models, names, pivots, message):
    with pytest.raises(InputError, match=message):
        grow(
            "back-translate", TEXTS, translator="hf:" + names.replace("ROOT", str(tiny_models)), pivots=pivots
        )


def test_opus_mt_names_a_model_for_each_direction(grow, tiny_models, monkeypatch):
    asked = []
    monkeypatch.setattr(
        local_translator, "find_pretrained", lambda name: asked.append(name) or tiny_models / "t5"
    )
    monkeypatch.setattr(local_translator, "load_generator", lambda *arguments: None)
    grow("back-translate", TEXTS, majority=3, translator="opus-mt", pivots=("fr",), language="de")
    assert asked == ["Helsinki-NLP/opus-mt-de-fr", "Helsinki-NLP/opus-mt-fr-de"]


def test_t5_out_and_flan_back(grow):
    names = ["google-t5/t5-small", "google/flan-t5-small"]
    try:
        for name in names:
            find_pretrained(name)
    except InputError as error:
        pytest.skip(str(error))
    posts = [
        "@USER Nobody wants to hear your stupid opinion",
        "@USER These people are a disgrace to the country",
    ]
    added, _ = grow("back-translate", posts, translator="hf:" + "+".join(names))
    assert added and all(text.startswith("@USER ") for text in added)
    assert any("people" in text or "opinion" in text for text in added)
