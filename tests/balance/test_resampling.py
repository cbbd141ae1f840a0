from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import Resources, rebalance
from brickbat.corpora.targets import Examples


def rows_of(counts, prefix="own"):
    labels = tuple(label for label, count in enumerate(counts) for _ in range(count))
    return Examples.labelled(
        [f"{prefix} {label} {number}" for number, label in enumerate(labels)], labels, len(counts)
    )


def run(method, counts, seed=0, external=None):
    balance = Balance.parse(method)
    return rebalance(rows_of(counts), balance, Resources(), seed=seed, external=external)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("oversample", [120, 45, 30]),  # The ratio is 8, so the target is 4, and 120 / 4 = 30.
        ("oversample:ratio=2", [120, 60, 60]),
        ("undersample", [60, 45, 15]),
        ("undersample:ratio=2", [30, 30, 15]),
        ("undersample:ratio=2,oversample:ratio=4", [60, 45, 30]),
        ("combi", [60, 60, 60]),
        ("combi:size=0.5", [30, 30, 30]),
    ],
)
def test_the_papers_counts(method, expected):
    assert run(method, [120, 45, 15])[0].targets.counts() == expected


def test_the_report_counts_rows():
    assert run("combi", [120, 45, 15])[1] == {"combi: added": 60, "combi: removed": 60}


def test_rows_stay_as_they_are_without_a_data_level_method():
    rows, report = run("weighted-focal,threshold", [9, 2])
    assert (rows.texts, rows.targets.counts(), report) == (rows_of([9, 2]).texts, [9, 2], {})


@pytest.mark.parametrize("method", ["oversample", "undersample", "combi", "external"])
@pytest.mark.parametrize("counts", [[5, 5], [5, 0]])
def test_a_remedy_with_nothing_to_do_says_so(method, counts):
    rows, report = run(method, counts)
    assert rows.texts == rows_of(counts).texts
    assert report == {f"{method}: nothing to do, the classes already meet the target": 0}


def test_new_rows_are_shuffled_by_the_seed():
    first, again, other = (run("oversample", [40, 5], seed)[0] for seed in (1, 1, 2))
    assert first.texts == again.texts != other.texts
    assert list(first.targets.numbers) != sorted(first.targets.numbers)


def test_external_fills_minorities_then_copies():
    rows, report = run("external:ratio=2", [40, 10, 5], external=rows_of([50, 50, 3], "extra"))
    assert rows.targets.counts() == [40, 20, 20]
    assert Counter(text[:7] for text in set(rows.texts) if "extra" in text) == {"extra 1": 10, "extra 2": 3}
    assert report == {
        "external: added": 25,
        "external: taken from the extra corpora": 13,
        "external: copied, for lack of extra rows": 12,
    }


@given(
    st.sampled_from(["oversample", "undersample"]),
    st.lists(st.integers(0, 40), min_size=2, max_size=4).filter(any),
    st.floats(1, 10),
    st.integers(-(2**40), 2**40),
)
def test_resampling_meets_the_ratio_with_the_rows_it_was_given(method, counts, ratio, seed):
    rows, given_rows = run(f"{method}:ratio={ratio}", counts, seed)[0], rows_of(counts)
    after = rows.targets.counts()
    assert [bool(count) for count in after] == [bool(count) for count in counts]
    assert max(after) - 0.5 <= ratio * (min(filter(None, after)) + 0.5)
    assert all(
        text.split()[1] == str(label) for text, label in zip(rows.texts, rows.targets.numbers, strict=True)
    )
    if method == "oversample":
        assert set(rows.texts) == set(given_rows.texts)
    else:
        assert Counter(rows.texts) <= Counter(given_rows.texts)
