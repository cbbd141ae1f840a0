"""What every kind of member must do."""

import multiprocessing
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from brickbat.balance.losses import Loss
from brickbat.corpora.targets import Examples
from brickbat.inference.predictor import KINDS, TrainedMember
from brickbat.members.member import Lesson
from brickbat.members.spec import member

ODD_TEXTS = [
    "",
    " ",
    "😂😂",
    "???",
    "a\nb\r\nc",
    "\ud800 x \0",
    "__label__1 </s> <mask> <pad> [SEP]",
    "你是白痴",
    "x" * 3000,
]
LABELS = ("NOT", "OFF", "SPAM")
CASES = ["linear", "words", "fasttext", "cnn-bilstm", "roberta", "distilbert"]


@pytest.fixture(scope="module")
def specs(tiny_member):
    return {
        "linear": member("linear"),
        "words": member("words"),
        "fasttext": member("fasttext", epochs=60),
        "cnn-bilstm": member(
            "cnn-bilstm",
            dimension=16,
            filters=16,
            units=8,
            batch_size=16,
            learning_rate=0.01,
            dropout=0.1,
            epochs=20,
        ),
        "roberta": tiny_member("roberta"),
        "distilbert": tiny_member("distilbert"),
    }


@pytest.fixture(scope="module")
def lesson(posts):
    corpus = posts(180, ("NOT", "NOT", "OFF", "SPAM"))
    labels = [LABELS.index(label) for label in corpus.labels]
    return Lesson(Examples.labelled([*corpus.texts, *ODD_TEXTS], labels + [0] * len(ODD_TEXTS), 3), seed=7)


@pytest.fixture(scope="module", params=CASES)
def spec(request, specs):
    return specs[request.param]


@pytest.fixture(scope="module")
def trained(spec, lesson):
    return spec.fit_to_save(lesson)


@pytest.fixture(scope="module")
def unseen(posts):
    return posts(60, LABELS, seed=1)


def test_every_kind_is_covered(specs):
    assert {spec.kind for spec in specs.values()} == set(KINDS) - {"onnx-transformer"}


def test_columns_follow_the_class_numbers(trained, unseen):
    predicted = [LABELS[best] for best in trained.predict_proba(unseen.texts).argmax(axis=1)]
    assert np.mean(np.array(predicted) == unseen.labels) > 0.75


def test_any_text_gets_a_row_of_probabilities(trained):
    probabilities = trained.predict_proba(ODD_TEXTS)
    assert probabilities.shape == (len(ODD_TEXTS), 3)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert trained.predict_proba([]).shape == (0, 3)


def test_a_text_is_judged_apart_from_its_batch(trained, unseen):
    texts = [*unseen.texts[:20], *ODD_TEXTS]
    together = trained.predict_proba(texts)
    np.testing.assert_allclose(trained.predict_proba(texts[::-1])[::-1], together, atol=1e-5)
    np.testing.assert_allclose([trained.predict_proba([text])[0] for text in texts], together, atol=1e-5)


def test_a_seed_repeats_the_fit(spec, trained, lesson, unseen):
    again = spec.fit_to_save(lesson)
    np.testing.assert_array_equal(again.predict_proba(unseen.texts), trained.predict_proba(unseen.texts))


def test_saving_keeps_the_predictions_and_needs_no_pickle(trained, unseen, tmp_path):
    trained.save(tmp_path / "saved")
    moved = shutil.move(tmp_path / "saved", tmp_path / "moved")
    texts = [*unseen.texts, *ODD_TEXTS]
    np.testing.assert_array_equal(
        TrainedMember.load(moved).predict_proba(texts), trained.predict_proba(texts)
    )
    files = [path for path in moved.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".npz", ".bin", ".onnx", ".safetensors"}
    assert sum(path.stat().st_size for path in files) < 30e6


def test_a_pool_of_one_fold_twice_is_that_fold(spec, trained, lesson, unseen, tmp_path):
    fold = spec.fit(lesson) if spec.kind == "transformer" else trained
    fold.models[0].checkpoint(tmp_path)
    pooled = spec.pool([tmp_path, tmp_path], lesson.examples)
    np.testing.assert_allclose(
        pooled.predict_proba(unseen.texts), trained.predict_proba(unseen.texts), atol=1e-9
    )


def test_the_losses_that_it_claims_change_the_fit(spec, trained, lesson, unseen):
    kind = spec.implementation
    before = trained.predict_proba(unseen.texts)
    for loss, claimed in (
        (Loss((0.05, 3.0, 0.05)), kind.takes_class_weights),
        (Loss(gamma=3), kind.takes_focal_loss),
    ):
        after = spec.fit_to_save(replace(lesson, loss=loss)).predict_proba(unseen.texts)
        assert np.array_equal(after, before) != claimed


def test_class_weights_settle_a_disputed_text(spec):
    disputed = Examples.labelled(["the bus is on the road"] * 90, [0, 0, 0, 1, 2] * 18, 3)
    weighted = spec.fit(Lesson(disputed, Loss((0.05, 4.8, 0.05))))
    expected = 1 if spec.implementation.takes_class_weights else 0
    assert weighted.predict_proba(disputed.texts[:1]).argmax() == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_predicts_after_fork(trained, unseen):
    texts = [" ".join(unseen.texts[:10])] * 40  # Long enough for every library to use its threads.
    expected = trained.predict_proba(texts)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(not np.allclose(trained.predict_proba(texts), expected, atol=0.01))
    )
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
