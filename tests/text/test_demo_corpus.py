import csv
from collections import Counter
from importlib.resources import files

from brickbat.text.keys import duplicate_keys


def test_demo_corpus_is_imbalanced_and_free_of_duplicates():
    with (files("brickbat") / "demo.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    labels = Counter(row["label"] for row in rows)
    assert list(rows[0]) == ["id", "text", "label"]
    assert set(labels) == {"NOT", "OFF"}
    assert 0.25 < labels["OFF"] / len(rows) < 0.31
    assert len({row["id"] for row in rows}) == len(rows) > 550
    assert len(set(duplicate_keys([row["text"] for row in rows]))) == len(rows)
