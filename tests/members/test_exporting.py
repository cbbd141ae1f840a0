"""Saved transformers: int8, the fallbacks, and the way back to torch for a GPU."""

import logging

import numpy as np
import pytest
import torch

from brickbat.corpora.targets import Examples
from brickbat.inference import graphs, quantised
from brickbat.inference.exits import Exits
from brickbat.inference.graphs import TokenGraph
from brickbat.inference.network import Network
from brickbat.inference.packing import Padded
from brickbat.inference.predictor import TrainedMember
from brickbat.inference.quantised import Int8Linear
from brickbat.inference.transformer import TransformerModel
from brickbat.members.member import Lesson


@pytest.fixture
def lesson(posts, empty_cache):
    corpus = posts(64)
    return Lesson(Examples.labelled(corpus.texts, [label == "OFF" for label in corpus.labels], 2))


@pytest.fixture
def texts(posts):
    return [*posts(40, seed=3).texts, " ".join(posts().texts)[:470], "é" * 200, ""]


def is_int8(trained):
    return b"MatMulIntegerToFloat" in trained.models[0].graph.content


@pytest.mark.parametrize("after_gelu", [False, True])
@pytest.mark.parametrize("fast", [False, quantised.FAST_IN_TORCH])
@torch.no_grad()
def test_a_layer_survives_huge_channels(after_gelu, fast, monkeypatch):
    monkeypatch.setattr(quantised, "FAST_IN_TORCH", fast)
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(128, 64), torch.randn(400, 128)
    inputs[:, 0] = inputs[:, 0] * 5 + 60 * (not after_gelu)
    inputs = torch.nn.functional.gelu(inputs) if after_gelu else inputs
    layer, new = Int8Linear(linear, inputs[:200]), inputs[200:]
    assert (layer(new) - linear(new)).std() < 0.03 * linear(new).std(0).mean()
    assert torch.equal(layer(new[:1]), layer(new)[:1]) and layer.whole.abs().max() == 63


@pytest.mark.parametrize("model_type", ["roberta", "bert", "distilbert", "modernbert"])
def test_a_graph_answers_as_its_source_on_the_cpu_and_back_in_torch(
    tiny_member, lesson, texts, tmp_path, monkeypatch, model_type
):
    spec = tiny_member(model_type, epochs=3, early_exit=model_type != "roberta")
    source, saved = spec.fit(lesson).predict_proba(texts), spec.fit_to_save(lesson)
    together = saved.predict_proba(texts)
    assert is_int8(saved) and np.ptp(source[:, 1]) > 0.1
    np.testing.assert_allclose(together, source, atol=0.04)
    np.testing.assert_allclose([saved.predict_proba([it])[0] for it in texts], together, atol=1e-6)
    saved.save(tmp_path / "saved")
    # As a GPU would: from the graph's weights, in padded batches.
    monkeypatch.setattr(graphs, "_has_gpu", lambda: True)
    monkeypatch.setattr(Network, "packs", False)
    loaded = TrainedMember.load(tmp_path / "saved")
    assert isinstance(loaded.models[0].on_gpu, TransformerModel)
    np.testing.assert_allclose(loaded.predict_proba(texts), together, atol=0.04)


def test_a_model_that_int8_spoils_is_saved_in_floats(tiny_member, lesson, texts, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "brickbat")
    monkeypatch.setattr(quantised, "_LARGEST_WEIGHT", 1)
    spec = tiny_member(epochs=3)
    saved = spec.fit_to_save(lesson)
    assert not is_int8(saved) and "saved in floats" in caplog.text
    floats = spec.with_settings(int8=False).fit(lesson)
    np.testing.assert_allclose(saved.predict_proba(texts), floats.predict_proba(texts), atol=0.01)


def test_a_graph_that_differs_from_its_source_is_never_saved(
    tiny_member, lesson, texts, tmp_path, monkeypatch
):
    monkeypatch.setattr(Padded, "summarise", lambda _, states, pooling: states[:, :3].mean(1, True))
    saved = tiny_member(epochs=3).fit_to_save(lesson)
    assert not isinstance(saved.models[0], TokenGraph)
    saved.save(tmp_path / "saved")
    np.testing.assert_array_equal(
        TrainedMember.load(tmp_path / "saved").predict_proba(texts), saved.predict_proba(texts)
    )


def test_training_in_padded_batches_learns(tiny_member, lesson, monkeypatch):
    monkeypatch.setattr(Network, "packs", False)
    found = tiny_member().fit(lesson).predict_proba(lesson.examples.texts)
    assert (found.argmax(axis=1) == lesson.examples.targets.numbers).mean() > 0.9


@pytest.mark.parametrize("choices", [1, 2])
def test_exits_settle_the_sure_rows_and_seldom_change_an_answer(choices):
    torch.manual_seed(0)
    last = 3 * torch.randn(8000, 4)
    logits = torch.stack([last + 0.4 * torch.randn_like(last), last + 0.2 * torch.randn_like(last), last])
    exits = Exits(8, 4, 2, choices)
    exits.choose_leads(logits[:, :4000], [1000] * 4)
    new = logits[:, 4000:]
    found = exits.combine(new)
    changed = found.view(4000, choices, -1).argmax(2) != new[-1].view(4000, choices, -1).argmax(2)
    assert changed.float().mean() < 0.01 and (found == new[0]).all(1).float().mean() > 0.5
    assert (exits.combine(new + 1e-3 * torch.randn_like(new)) - found).abs().max() < 0.05


def test_a_graph_whose_texts_all_leave_early(tiny_member, lesson, texts):
    spec = tiny_member(early_exit=True, trained_layers=3)
    network = spec.fit(lesson).models[0].network
    tokens = (saved := spec.fit_to_save(lesson).models[0]).tokenizer.encode(texts, 500)
    first = network.by_head(tokens)[0].numpy()
    assert (network.logits(tokens) == first).all(axis=1).mean() > 0.5
    np.testing.assert_allclose(saved.logits(tokens), network.logits(tokens), atol=0.2)
