"""What a run's vote found, beyond its one score: the abuse that it catches, by label and by slice."""

from dataclasses import astuple, dataclass, fields
from pathlib import Path

from brickbat.arrays import Integers
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.targets import has
from brickbat.stats.breakdown import LabelScores, Slice, label_scores, slice_scores
from brickbat.stats.estimates import Retrieval
from brickbat.stats.systems import Predictions, System
from brickbat.tables.writing import write_table
from brickbat.training.cross_validation import CrossValidation


@dataclass(frozen=True)
class Breakdown:
    """Of the first seed, on one split."""

    #: The split, in words.
    where: str
    labels: dict[str, LabelScores]
    #: Of the harmful labels, by `prediction`.
    flags: Retrieval | None
    slices: dict[str, Slice]


def breakdowns(run: CrossValidation, ensemble: System) -> dict[str, Breakdown]:
    """Out of fold, and then on the test set if it has labels."""
    task, first = run.task, ensemble.outcomes[0]
    harmful = list(map(task.labels.index, run.layout.harmful))

    def of(where: str, corpus: Corpus, gold: Integers, found: Predictions, family: Integers) -> Breakdown:
        picked = has(found.chosen, harmful)
        return Breakdown(
            where,
            label_scores(task.labels, gold, found),
            Retrieval.of(gold, harmful, picked, family) if harmful else None,
            slice_scores(corpus.slices, gold, found.chosen, task.classes, family, harmful, picked),
        )

    found = {"oof": of("out of fold", task.corpus, task.gold, first.out_of_fold, task.family)}
    if task.test and first.test and task.test_gold is not None and task.test_family is not None:
        found["test"] = of("on the test set", task.test, task.test_gold, first.test, task.test_family)
    return found


def write_breakdowns(folder: Path, found: dict[str, Breakdown]) -> None:
    write_table(
        folder / "labels.csv",
        ["split", "label", *(it.name for it in fields(LabelScores))],
        ([split, label, *astuple(it)] for split, own in found.items() for label, it in own.labels.items()),
    )
    rows = [
        [
            split,
            value,
            it.macro_f1.rows,
            *(n for own in it.estimates() for n in (astuple(own)[:3] if own else [None] * 3)),
            it.worse,
        ]
        for split, breakdown in found.items()
        for value, it in breakdown.slices.items()
    ]
    if rows:
        titles = (name + end for name in ("macro_f1", "recall", "precision") for end in ("", "_low", "_high"))
        write_table(folder / "slices.csv", ["split", "slice", "rows", *titles, "worse"], rows)
