import math
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.balance.losses import Loss
from brickbat.balance.plan import METHODS, Balance
from brickbat.balance.rebalancing import Resources, check_balance
from brickbat.errors import InputError


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        (" FOCAL:gamma=.50 , Oversample:ratio=2.0", "oversample:ratio=2,focal:gamma=0.5"),
        ("focal:gamma=0.2", "focal"),
        ("mask-fill:top_k=3:model=GroNLP/hateBERT", "mask-fill:model=GroNLP/hateBERT:top-k=3"),
        (r"mask-fill:model=C:\models\Bert:share=0.2", r"mask-fill:model=C:\models\Bert:share=0.2"),
        ("none,weighted:alpha=.9/.1", "weighted:alpha=0.9/0.1,none"),
    ],
)
def test_the_text_is_canonical(typed, canonical):
    assert str(Balance.parse(typed)) == canonical
    assert Balance.parse(canonical) == Balance.parse(typed)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "names no method"),
        ("oversampel", 'Did you mean "oversample"'),
        ("oversample,ratio=2", "after a colon"),
        ("oversample:2", "oversample:ratio=2"),
        ("oversample:rato=2", 'Did you mean "ratio"'),
        ("oversample:ratio=0.5", "1 or more"),
        ("oversample:ratio=nan", "1 or more"),
        ("oversample:ratio=2:ratio=3", "given twice"),
        ("mask-fill:share=0", "above 0"),
        ("mask-fill:top-k=1.5", "whole number"),
        ("mask-fill:model=", "name or folder"),
        ("weighted:alpha=1", "per class"),
        ("weighted:alpha=1/0", "positive"),
        ("threshold:power=1", "takes no parameters"),
        ("focal,focal", "twice"),
        ("none,threshold", "Keep one"),
        ("combi,undersample", "Keep one"),
        ("focal,weighted-focal", "Keep one"),
        ("auto,focal", "auto chooses"),
    ],
)
def test_mistakes_name_the_fix(typed, message):
    with pytest.raises(InputError, match=message):
        Balance.parse(typed)


_PIECES = [*METHODS, ",", ":", ":ratio=", ":gamma=", ":alpha=", ":model=", "1", "2.5", "1e30", "/", "=", " "]


@given(st.lists(st.sampled_from(_PIECES), max_size=6).map("".join))
def test_any_text_is_refused_or_parses_back(text):
    try:
        balance = Balance.parse(text)
    except InputError:
        return
    assert Balance.parse(str(balance)) == balance


@pytest.mark.parametrize("method", METHODS)
def test_every_parameter_has_a_working_example_and_is_documented(method):
    page = (Path(__file__).parents[2] / "docs" / "imbalance.md").read_text(encoding="utf-8")
    row = next(line for line in page.splitlines() if line.startswith(f"| `{method}` |"))
    assert method in Balance.parse(method)
    for name, parameter in METHODS[method].parameters.items():
        balance = Balance.parse(f"{method}:{name}={parameter.example}")
        assert balance.parameter(method, name) != parameter.default
        assert Balance.parse(str(balance)) == balance
        assert f"`{name}`" in row


@pytest.mark.parametrize(
    ("typed", "power"),
    [("none", 0), ("none,focal", 0), ("threshold", 1), ("tuned-threshold", None), ("combi", None)],
)
def test_prior_power(typed, power):
    assert Balance.parse(typed).prior_power == power


@pytest.mark.parametrize(
    ("typed", "weights", "gamma"),
    [
        ("oversample", None, 0),
        ("focal", None, 0.2),
        ("weighted", (0.625, 2.5), 0),  # 100 / (2 * 80) and 100 / (2 * 20)
        ("weighted,focal:gamma=2", (0.625, 2.5), 2),
        ("weighted-focal:alpha=0.25/0.75", (5 / 7, 15 / 7), 0.2),  # Their mean over the rows is 0.35.
    ],
)
def test_loss_settings(typed, weights, gamma):
    loss = Balance.parse(typed).loss([80, 20])
    assert loss.class_weights == (pytest.approx(weights) if weights else None)
    assert loss.gamma == gamma


@given(st.lists(st.integers(0, 10_000), min_size=2, max_size=6).filter(any))
def test_weights_average_one_and_level_the_classes(counts):
    weights = Balance.parse("weighted").loss(counts).class_weights
    shares = [weight * count for weight, count in zip(weights, counts, strict=True) if count]
    assert shares == pytest.approx([sum(counts) / len(shares)] * len(shares))


@pytest.mark.parametrize(
    ("gamma", "probability", "expected"),
    [(0, 0.5, 0.693147), (2, 0.5, 0.173287), (0.5, 0.75, 0.143841), (2, 0.9, 0.00105361), (0.2, 1, 0)],
)
def test_focal_loss_by_hand(gamma, probability, expected):
    assert Loss(gamma=gamma).per_row(math.log(probability), math.exp) == pytest.approx(expected, rel=1e-4)


def test_alpha_needs_a_weight_per_class():
    with pytest.raises(InputError, match="2 weights, but there are 3 classes"):
        check_balance(Balance.parse("weighted:alpha=1/2"), Resources(), 3)


def test_reading_the_option_loads_no_heavy_library():
    code = "import sys, brickbat.balance.rebalancing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "imblearn", "gensim", "requests"} & set(loaded.split())
