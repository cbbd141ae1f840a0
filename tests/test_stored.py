"""What a released brickbat stored must open for ever. Never change these samples: add the next format's."""

from pathlib import Path

import numpy as np
import pytest

import brickbat
from brickbat.ensemble.model import FORMAT
from brickbat.storage import read_json

SAMPLES = [Path(__file__).parent / "stored" / f"format-{number}" for number in range(1, FORMAT + 1)]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@pytest.mark.parametrize("name", ["run", "export"])
def test_a_stored_model_gives_its_old_answers(sample, name):
    expected = read_json(sample / "expected.json")
    probabilities = brickbat.load(sample / name).predict_proba(expected["texts"])
    np.testing.assert_allclose(probabilities, expected[name], atol=0.005)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_run_can_be_exported(sample, tmp_path):
    assert brickbat.export(sample / "run", tmp_path, "words").scored_on == "the test set"
