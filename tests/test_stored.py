"""What a released brickbat stored must open for ever. Never change these samples: add the next format's."""

from pathlib import Path

import numpy as np
import pytest

import brickbat
from brickbat.outputs import FORMAT
from brickbat.storage import read_json

STORED = Path(__file__).parent / "stored"
#: What each format added.
SAMPLES = [(1, "run"), (1, "export"), (2, "cascade"), (3, "run"), (3, "several")]


def test_every_format_has_a_sample():
    assert {number for number, _ in SAMPLES} == set(range(1, FORMAT + 1))


@pytest.mark.parametrize(("number", "name"), SAMPLES)
def test_a_stored_model_gives_its_old_answers(number, name):
    expected = read_json(STORED / f"format-{number}" / "expected.json")
    model = brickbat.load(STORED / f"format-{number}" / name)
    np.testing.assert_allclose(model.predict_proba(expected["texts"]), expected[name], atol=0.005)
    labels = (
        expected["labels"][name] if number > 2 else model.classes_[np.argmax(expected[name], axis=1)].tolist()
    )
    assert model.predict(expected["texts"]).tolist() == labels


@pytest.mark.parametrize("number", [1, 3])
def test_a_stored_run_can_be_exported(number, tmp_path):
    assert brickbat.export(STORED / f"format-{number}" / "run", tmp_path, "words").scored_on == "the test set"
