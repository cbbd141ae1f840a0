import shutil
import string
from fnmatch import fnmatch

import numpy as np
import pytest
import torch

from brickbat import pretrained
from brickbat.corpora.targets import Examples, Targets
from brickbat.errors import BrickbatError, InputError
from brickbat.inference import network as network_module
from brickbat.inference.packing import Packing, Padded, run_layers
from brickbat.inference.predictor import TrainedMember
from brickbat.members.member import Lesson
from brickbat.members.spec import member
from brickbat.storage import read_json, write_json

BATCH = [[0, 9, 2], [0, 11, 2], [0, 20, 21, 22, 2], [0, *range(30, 70), 2]]


@pytest.fixture
def lesson(posts):
    corpus = posts(64)
    return Lesson(Examples.labelled(corpus.texts, [label == "OFF" for label in corpus.labels], 2))


def fitted(spec, lesson):
    return spec.fit(lesson).predict_proba(lesson.examples.texts)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "camembert"])
@torch.no_grad()
def test_both_layouts_equal_the_library_s_own_forward(tiny_encoder, model_type):
    encoder = pretrained.quiet_transformers().AutoModel.from_pretrained(tiny_encoder(model_type))
    expected = [encoder(torch.tensor([tokens])).last_hidden_state[0] for tokens in BATCH]
    packing = Packing(BATCH)
    layers, embedded = list(encoder.encoder.layer), packing.embed(encoder.embeddings)
    torch.testing.assert_close(list(packing.split(run_layers(layers, embedded, packing))), expected)
    ids = torch.tensor([[*it, *[1] * (42 - len(it))] for it in BATCH])
    padded = encoder.embeddings(input_ids=ids), Padded(ids != 1)
    torch.testing.assert_close(
        run_layers(layers, *padded, "first")[:, 0], torch.stack([it[0] for it in expected])
    )
    torch.testing.assert_close(
        run_layers(layers, *padded, "mean")[:, 0], run_layers(layers, embedded, packing, "mean")
    )


def test_the_frozen_layers_run_once_and_change_nothing(tiny_member, lesson, empty_cache, monkeypatch):
    spec = tiny_member(epochs=2, int8=False)
    cold = fitted(spec, lesson)
    monkeypatch.setattr(Packing, "embed", None)
    np.testing.assert_array_equal(fitted(spec, lesson), cold)


def test_a_corpus_too_large_for_the_cache_trains_the_same(tiny_member, lesson, empty_cache, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE_GB", "0")
    uncached = fitted(tiny_member(epochs=2), lesson)
    monkeypatch.delenv("BRICKBAT_CACHE_GB")
    np.testing.assert_allclose(fitted(tiny_member(epochs=2), lesson), uncached, atol=1e-3)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:-300] + bytes(300), bytes.upper]
)
def test_a_damaged_cache_is_rebuilt(tiny_member, lesson, empty_cache, damage):
    spec = tiny_member(epochs=1)
    before = fitted(spec, lesson)
    for entry in sorted((empty_cache / "frozen").iterdir())[::3]:
        entry.write_bytes(damage(entry.read_bytes()))
    np.testing.assert_allclose(fitted(spec, lesson), before, atol=1e-3)


@pytest.mark.parametrize(
    ("trained_layers", "changed"), [(1, {"layer.2"}), ("all", {"embeddings", "layer.0", "layer.2"})]
)
def test_only_the_trained_layers_change(tiny_member, tiny_encoder, lesson, trained_layers, changed):
    before = pretrained.quiet_transformers().AutoModel.from_pretrained(tiny_encoder("roberta")).state_dict()
    after = (
        tiny_member(trained_layers=trained_layers, epochs=1, int8=False).fit(lesson).models[0].network.encoder
    )
    moved = [
        name
        for name, it in after.state_dict().items()
        if not torch.equal(it.bfloat16(), before[name].bfloat16())
    ]
    assert {
        part for part in ("embeddings", "layer.0", "layer.2") if any(part in name for name in moved)
    } == changed


def test_a_bf16_machine_saves_what_it_trained(tiny_member, lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(network_module, "hardware", lambda: (torch.device("cpu"), torch.bfloat16))
    trained, saved = tiny_member(epochs=3).fit(lesson), tiny_member(epochs=3).fit_to_save(lesson)
    saved.save(tmp_path)
    monkeypatch.setattr(network_module, "hardware", lambda: (torch.device("cpu"), torch.float32))
    texts = lesson.examples.texts
    np.testing.assert_allclose(
        TrainedMember.load(tmp_path).predict_proba(texts), trained.predict_proba(texts), atol=0.04
    )


def test_folds_can_be_averaged_by_probability(tiny_member, lesson, tmp_path):
    spec = tiny_member(epochs=2, average="probabilities")
    folds = [spec.fit(Lesson(lesson.examples, seed=seed)) for seed in (1, 2)]
    for number, fold in enumerate(folds):
        (tmp_path / str(number)).mkdir()
        fold.models[0].checkpoint(tmp_path / str(number))
    texts = lesson.examples.texts
    pooled = spec.pool([tmp_path / "0", tmp_path / "1"], lesson.examples).predict_proba(texts)
    np.testing.assert_allclose(
        pooled, np.mean([fold.predict_proba(texts) for fold in folds], axis=0), atol=0.02
    )


def test_special_tokens_in_a_text_are_text(tiny_member, lesson):
    tokenizer = tiny_member(epochs=1).fit(lesson).models[0].tokenizer
    (ids,) = tokenizer.encode(["a </s> <pad> <mask> b"], 100)
    assert [token for token in ids if token < 4] == [0, 2]


def test_a_diverging_loss_stops_the_fit(tiny_member, lesson):
    with pytest.raises(BrickbatError, match="loss became"):
        fitted(tiny_member(learning_rate=1e30, head_learning_rate=1e30), lesson)


def test_a_folder_without_a_tokenizer_is_refused(tiny_encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes((tiny_encoder("roberta") / name).read_bytes())
    with pytest.raises(InputError, match="tokenizer"):
        member(f"hf:{tmp_path}").build().prepare()


@pytest.mark.parametrize("model_type", ["roberta", "distilbert", "modernbert"])
def test_layers_cuts_every_encoder(tiny_member, lesson, model_type):
    assert len(tiny_member(model_type, layers=2, epochs=1).fit(lesson).models[0].network.layers) == 2


@pytest.mark.parametrize("model_type", ["roberta", "modernbert"])
def test_dropout_reaches_attention(tiny_member, model_type):
    network = tiny_member(model_type, dropout=0.5).build()._pretrained(Targets.of([], 2)).network
    torch.nn.init.ones_(network.head.weight[0, :9])
    for name, module in network.named_modules():
        if isinstance(module, torch.nn.Dropout) and not name.endswith("attention.self.dropout"):
            module.p = 0
    assert torch.equal(network(BATCH), network(BATCH))
    network.start_training()
    assert not torch.equal(network(BATCH), network(BATCH))


def test_a_tokenizer_that_exists_only_in_python(tiny_encoder, tiny_member, lesson, tmp_path):
    """BERTweet's and PhoBERT's files, in miniature."""
    (folder := tmp_path / "tweets").mkdir()
    shutil.copy(tiny_encoder("roberta") / "model.safetensors", folder)
    config = read_json(tiny_encoder("roberta") / "config.json")
    write_json(folder / "config.json", config | {"tokenizer_class": "BertweetTokenizer"})
    (folder / "vocab.txt").write_text(
        "".join(f"{it}@@ 1\n{it} 1\n" for it in [*string.ascii_lowercase, "id"])
    )
    (folder / "bpe.codes").write_text("i d 9\n")
    assert any(fnmatch("bpe.codes", pattern) for pattern in pretrained.SMALL_FILES)
    trained = tiny_member(model=str(folder), epochs=1).fit_to_save(lesson)
    trained.save(tmp_path / "saved")
    shutil.rmtree(folder)
    loaded = TrainedMember.load(tmp_path / "saved")
    assert loaded.models[0].tokenizer.encode(["idle"], 99) == [[0, 56, 26, 13, 2]]
    np.testing.assert_array_equal(loaded.predict_proba(["you idiot"]), trained.predict_proba(["you idiot"]))
