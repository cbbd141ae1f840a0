"""The files of a run."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from brickbat.arrays import Floats
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.writing import write_table
from brickbat.ensemble.prediction import prediction_cells, prediction_columns
from brickbat.errors import InputError
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.experiments.systems import System
from brickbat.folders import check_output
from brickbat.storage import cache_folder, digest

MARKER = "run.json"


@contextmanager
def claim(folder: Path, marker: str = MARKER) -> Iterator[None]:
    """Refuse a folder that holds something else, or that another run is about to write."""
    check_output(folder, marker)
    lock = FileLock(cache_folder("locks") / digest(str(folder.resolve())))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing here. Wait for it, or name another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def write_corpus_predictions(
    path: Path, corpus: Corpus, labels: Sequence[str], probabilities: Floats
) -> None:
    gold = corpus.labels or [""] * len(corpus)
    rows = zip(corpus.ids, gold, prediction_cells(labels, probabilities), strict=True)
    write_table(
        path,
        ["id", "label", *prediction_columns(labels)],
        ([id_, label, *cells] for id_, label, cells in rows),
    )


def write_predictions(folder: Path, run: CrossValidation, system: System) -> None:
    task, first = run.task, system.outcomes[0]
    write_corpus_predictions(folder / "oof.csv", task.corpus, task.labels, first.out_of_fold)
    if task.test and first.test is not None:
        write_corpus_predictions(folder / "predictions.csv", task.test, task.labels, first.test)
    else:
        write_corpus_predictions(folder / "predictions.csv", task.corpus, task.labels, first.out_of_fold)


def run_record(run: CrossValidation, system: System, notes: Sequence[str]) -> dict[str, Any]:
    task, recipe, first = run.task, run.recipe, system.outcomes[0]

    def fingerprint(corpus: Corpus) -> dict[str, Any]:
        content = digest([corpus.texts, corpus.labels])
        return {"name": corpus.name, "rows": len(corpus), "labels": corpus.counts(), "hash": content}

    libraries = {
        "numpy",
        "scipy",
        *(name for spec in recipe.members for name in spec.implementation.libraries),
    }
    seconds = dict.fromkeys((spec.name for spec in recipe.members), 0.0)
    for unit in run.units():
        seconds[unit.spec.name] = round(seconds[unit.spec.name] + unit.seconds(), 2)
    return {
        "brickbat": version("brickbat"),
        "format": 1,
        "settings": {**recipe.summary(), "members": [spec.describe() for spec in recipe.members]},
        "data": {
            "train": fingerprint(task.corpus),
            "test": fingerprint(task.test) if task.test else None,
            "extra": [fingerprint(corpus) for corpus in recipe.extra],
            "dropped_as_test_matches": task.dropped,
            "rows_per_fold": run.counts,
        },
        "vote": {"weights": dict(zip(seconds, first.vote.weights, strict=True)), "power": first.vote.power},
        "notes": list(notes),
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in sorted(libraries)},
        },
        "unit_seconds": seconds,
    }
