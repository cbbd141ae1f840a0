import pytest

from brickbat.balance.mask_fill import MaskedModel
from brickbat.balance.substitution import Gaps
from brickbat.errors import InputError
from brickbat.text.keys import duplicate_keys
from brickbat.text.spans import word_spans

POSTS = ["@USER you are unbelievably rude https://t.co/fool", "@USER they were very silly https://t.co/fool"]


@pytest.fixture(params=["bert", "roberta"])
def method(request, tiny_models):
    return f"mask-fill:model={tiny_models / request.param}"


def test_a_share_of_whole_words_is_replaced(grow, method):
    added, report = grow(f"{method}:share=0.5:ratio=2", POSTS)
    assert len(added) == report["mask-fill: added"] == 4
    for text in added:
        assert text.startswith("@USER ") and text.endswith(" https://t.co/fool")
        assert 2 in [sum(a != b for a, b in zip(text.split(), post.split(), strict=True)) for post in POSTS]
        assert all(word.isalpha() and word not in ("ish", "ness") for word in text.split()[1:-1])


def test_long_and_odd_texts(grow, method):
    added, report = grow(f"{method}:ratio=2", ["you fool " * 300, "<mask> \ud800 silly\0", "", "@USER 😡"])
    assert len(added) == 2
    assert 600 in [len(text.split()) for text in added]
    assert report["mask-fill: skipped, no word to replace"] == 2


def test_candidates_match_the_models_full_output(tiny_models, monkeypatch):
    import torch

    from brickbat import pretrained
    from brickbat.balance import mask_fill

    for module in (pretrained, mask_fill):
        monkeypatch.setattr(module, "hardware", lambda: (torch.device("cpu"), torch.float32))
    tokenizer, model = pretrained.load_generator(
        str(tiny_models / "bert"), "AutoModelForMaskedLM", "model", torch.float32
    )
    logits = model(**tokenizer("you are <mask> today", return_tensors="pt")).logits[0, 3]
    ranked = tokenizer.convert_ids_to_tokens(logits.argsort(descending=True).tolist())
    texts = [Gaps(text, word_spans(text)[2:3]) for text in ("they were such a fool", "you are rude today")]
    found = MaskedModel(str(tiny_models / "bert")).suggest(texts, 3)
    assert found[1] == [[word for word in ranked if word.isalpha() and word != "rude"][:3]]


def test_a_cold_warm_or_damaged_cache_gives_the_same_rows(grow, method, empty_cache, monkeypatch):
    cold = grow(method, POSTS)
    for entry, damage in zip(empty_cache.glob("*/*"), ["1234[]", "{"], strict=False):
        entry.write_text(damage)
    assert grow(method, POSTS) == cold != grow(method, POSTS, seed=1)
    monkeypatch.delattr(MaskedModel, "suggest")
    assert grow(method, POSTS) == cold


def test_a_text_that_matches_a_held_out_row_is_dropped(grow, method):
    held_out = grow(method, POSTS)[0]
    added, report = grow(method, POSTS, forbidden=set(duplicate_keys(held_out)))
    assert added and not set(added) & set(held_out)
    assert report["mask-fill: dropped, matches a held-out or test row"] >= len(held_out)


def test_augmenters_with_one_target_share_the_gap(grow, method):
    _, report = grow(f"{method}:ratio=2,external:ratio=2", POSTS)
    assert (report["external: added"], report["mask-fill: added"]) == (2, 2)


@pytest.mark.parametrize(
    ("folder", "message"), [("classifier", "no weights"), ("t5", "Cannot load"), ("", "not a")]
)
def test_other_models_are_refused(grow, tiny_models, folder, message):
    with pytest.raises(InputError, match=message):
        grow(f"mask-fill:model={tiny_models / folder}", POSTS)
