import logging
import multiprocessing
import os

import numpy as np
import pytest
import torch

import brickbat
from brickbat import devices
from brickbat.members import transformer
from brickbat.training import running


@pytest.fixture(autouse=True)
def probe_again():
    devices._working.cache_clear()
    yield
    devices._working.cache_clear()


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU here works")
@pytest.mark.parametrize(("listed", "asked"), [(1, "auto"), (0, "cuda")])
def test_a_gpu_that_fails_or_is_absent_gives_way_to_the_cpu(monkeypatch, caplog, listed, asked):
    caplog.set_level(logging.INFO, "brickbat")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: listed)
    with devices.using_device(asked):
        assert devices.hardware()[0].type == "cpu"
    assert "so the CPU is used" in caplog.text and not os.environ["BRICKBAT_DEVICE"]


def test_an_unknown_device_is_refused(cli):
    done = cli("predict", "model", "posts.csv", "--out", "-", "--device", "gpu0")
    assert done.status == 2 and "cuda:NUMBER" in done.err


def test_a_full_gpu_gets_advice(tiny_member, posts, monkeypatch, empty_cache):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")

    monkeypatch.setattr(transformer, "fine_tune", fail)
    corpus = posts()
    with pytest.raises(
        brickbat.BrickbatError, match=r"fold \d\) failed: The GPU ran out of memory.*--device cpu"
    ):
        brickbat.EnsembleClassifier([tiny_member()], jobs=1, device="cpu").fit(corpus.texts, corpus.labels)


def test_each_gpu_gets_one_worker(tiny_member, monkeypatch, tmp_path):
    cards = ("cuda:0", "cuda:1")
    monkeypatch.setattr(running, "gpus", lambda: cards)
    heavy, light = (
        running.Unit("", it, None, (), tmp_path) for it in (tiny_member(), brickbat.member("words"))
    )
    assert list(running._shifts([heavy, light], 8)) == [([heavy], cards, 2), ([light], ["cpu"], 8)]
    context = multiprocessing.get_context("fork")
    claimed, both = context.Queue(), context.Barrier(2)

    def work():
        claimed.put(running._claim(tmp_path, cards)[0])
        both.wait(20)

    workers = [context.Process(target=work) for _ in cards]
    for worker in workers:
        worker.start()
    assert {claimed.get(timeout=20) for _ in workers} == set(cards)
    for worker in workers:
        worker.join(20)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU here")
def test_a_gpu_trains_and_predicts_as_the_cpu_does(tiny_member, posts, tmp_path):
    corpus, new = posts(), posts(60, seed=1)
    brickbat.EnsembleClassifier([tiny_member()], device="cuda").fit(corpus.texts, corpus.labels).save(
        tmp_path
    )
    on_cpu, on_gpu = (brickbat.load(tmp_path, device) for device in ("cpu", "cuda"))
    assert on_gpu.model_.members[0].models[0].on_gpu.network.device.type == "cuda"
    assert on_gpu.score(new.texts, new.labels) > 0.85
    np.testing.assert_allclose(on_gpu.predict_proba(new.texts), on_cpu.predict_proba(new.texts), atol=0.1)
