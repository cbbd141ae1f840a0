import numpy as np
import pytest
import torch

from brickbat import pretrained
from brickbat.errors import BrickbatError, InputError
from brickbat.models.member import Examples, Lesson
from brickbat.models.spec import member
from brickbat.models.tokens import encode
from brickbat.models.trained import TrainedMember
from brickbat.models.transformer import network as network_module
from brickbat.models.transformer.frozen_cache import FrozenCache
from brickbat.models.transformer.packing import Packing, run_layers

BATCH = [[0, 9, 2], [0, 11, 2], [0, 20, 21, 22, 2], [0, *range(30, 70), 2]]


@pytest.fixture
def lesson(posts):
    corpus = posts(64)
    return Lesson(Examples.labelled(corpus.texts, [label == "OFF" for label in corpus.labels], 2))


def fitted(spec, lesson):
    return TrainedMember.fit(spec, lesson).predict_proba(lesson.examples.texts)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "camembert"])
@pytest.mark.parametrize("attention", ["attend_by_run", "attend_masked"])
@torch.no_grad()
def test_packed_batches_equal_the_library_s_own_forward(tiny_encoder, model_type, attention):
    encoder = pretrained.quiet_transformers().AutoModel.from_pretrained(tiny_encoder(model_type))
    expected = [encoder(torch.tensor([tokens])).last_hidden_state[0] for tokens in BATCH]
    packing = Packing(BATCH, torch.device("cpu"))
    packing.attend = getattr(packing, attention)
    layers, embedded = list(encoder.encoder.layer), packing.embed(encoder.embeddings)
    torch.testing.assert_close(list(packing.split(run_layers(layers, embedded, packing))), expected)
    torch.testing.assert_close(
        run_layers(layers, embedded, packing, "first"), torch.stack([it[0] for it in expected])
    )


def test_the_frozen_layers_run_once_and_change_nothing(tiny_member, lesson, empty_cache, monkeypatch):
    spec = tiny_member(epochs=2)
    cold = fitted(spec, lesson)
    monkeypatch.setattr(Packing, "embed", None)
    np.testing.assert_array_equal(fitted(spec, lesson), cold)


def test_a_corpus_too_large_for_the_cache_trains_the_same(tiny_member, lesson, empty_cache, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE_GB", "0")
    uncached = fitted(tiny_member(epochs=2), lesson)
    monkeypatch.delenv("BRICKBAT_CACHE_GB")
    np.testing.assert_allclose(fitted(tiny_member(epochs=2), lesson), uncached, atol=1e-3)


def test_the_cache_forgets_its_oldest_entries(empty_cache, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE_GB", "0.002")
    cache = FrozenCache("encoder")
    for number in range(200):
        cache.write([[number] * 20], [torch.full((20, 768), number, dtype=torch.bfloat16)])
    assert cache.read([[0] * 20, [199] * 20]).keys() == {1}
    assert (cache.read([[199] * 20])[0] == 199).all()
    assert not FrozenCache("another encoder").read([[199] * 20])
    assert (empty_cache / "frozen" / "states.sqlite").stat().st_size < 2.2e6


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:-3000] + bytes(3000), bytes.upper]
)
def test_a_damaged_cache_is_rebuilt(tiny_member, lesson, empty_cache, damage):
    spec = tiny_member(epochs=1)
    before = fitted(spec, lesson)
    store = empty_cache / "frozen" / "states.sqlite"
    store.write_bytes(damage(store.read_bytes()))
    np.testing.assert_allclose(fitted(spec, lesson), before, atol=1e-3)


@pytest.mark.parametrize(
    ("trained_layers", "changed"), [(1, {"layer.2"}), ("all", {"embeddings", "layer.0", "layer.2"})]
)
def test_only_the_trained_layers_change(tiny_member, tiny_encoder, lesson, trained_layers, changed):
    before = pretrained.quiet_transformers().AutoModel.from_pretrained(tiny_encoder("roberta")).state_dict()
    after = (
        TrainedMember.fit(tiny_member(trained_layers=trained_layers, epochs=1), lesson)
        .models[0]
        .network.encoder
    )
    moved = [
        name
        for name, it in after.state_dict().items()
        if not torch.equal(it.bfloat16(), before[name].bfloat16())
    ]
    assert {
        part for part in ("embeddings", "layer.0", "layer.2") if any(part in name for name in moved)
    } == changed


def test_fp32_machines_get_the_same_answers(tiny_member, lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(network_module, "hardware", lambda: (torch.device("cpu"), torch.bfloat16))
    trained = TrainedMember.fit(tiny_member(epochs=3), lesson)
    trained.save(tmp_path)
    monkeypatch.setattr(network_module, "hardware", lambda: (torch.device("cpu"), torch.float32))
    texts = lesson.examples.texts
    np.testing.assert_allclose(
        TrainedMember.load(tmp_path).predict_proba(texts), trained.predict_proba(texts), atol=0.02
    )


def test_folds_can_be_averaged_by_probability(tiny_member, lesson, tmp_path):
    spec = tiny_member(epochs=2, average="probabilities")
    folds = [TrainedMember.fit(spec, Lesson(lesson.examples, seed=seed)) for seed in (1, 2)]
    for number, fold in enumerate(folds):
        (tmp_path / str(number)).mkdir()
        fold.checkpoint(tmp_path / str(number))
    texts = lesson.examples.texts
    pooled = TrainedMember.pool(spec, [tmp_path / "0", tmp_path / "1"]).predict_proba(texts)
    np.testing.assert_allclose(pooled, np.mean([fold.predict_proba(texts) for fold in folds], axis=0))


def test_special_tokens_in_a_text_are_text(tiny_member, lesson):
    tokenizer = TrainedMember.fit(tiny_member(epochs=1), lesson).models[0].tokenizer
    (ids,) = encode(tokenizer, ["a </s> <pad> <mask> b"], 100)
    assert [token for token in ids if token < 4] == [0, 2]


def test_a_diverging_loss_stops_the_fit(tiny_member, lesson):
    with pytest.raises(BrickbatError, match="loss became"):
        fitted(tiny_member(learning_rate=1e30, head_learning_rate=1e30), lesson)


def test_a_folder_without_a_tokenizer_is_refused(tiny_encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes((tiny_encoder("roberta") / name).read_bytes())
    with pytest.raises(InputError, match="tokenizer"):
        member(f"hf:{tmp_path}").build(2).prepare()
