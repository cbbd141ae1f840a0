"""Significance for files of predictions, from brickbat or from any other tool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.data_sources.cells import shown
from brickbat.data_sources.column_names import PREDICTION, name_key
from brickbat.data_sources.columns import find_label_column, id_column
from brickbat.data_sources.file_corpus import read_columns
from brickbat.data_sources.labels import label_key, threshold_scores, unify_spellings
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.data_sources.table import Table
from brickbat.data_sources.tables import open_table
from brickbat.ensemble.metrics import score
from brickbat.errors import InputError
from brickbat.experiments.significance import Interval, Pair, bootstrap_pairs, resample
from brickbat.experiments.statistics import interval
from brickbat.progress import log


@dataclass(frozen=True)
class FileComparison:
    rows: int
    #: Macro-F1, by file as it was named.
    scores: dict[str, float]
    intervals: dict[str, Interval]
    pairs: list[Pair]


@dataclass(frozen=True)
class _Answers:
    name: str
    ids: list[str] | None
    labels: list[str]


def compare_files(
    gold: str | Path, files: Sequence[str | Path], options: ReadOptions = AUTOMATIC
) -> FileComparison:
    """Score each file against the gold labels, and test each pair by a paired bootstrap."""
    names = [str(file) for file in files]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{repeated} is named twice. Name each file once.")
    table = open_table(gold, options)
    if (column := find_label_column(table, options)) is None:
        raise InputError(f"{table.name}: there is no column of gold labels. Name it with --label.")
    truth = _answers(table, column, options)
    labels = sorted(set(truth.labels) - {""})
    scored = [row for row, label in enumerate(truth.labels) if label]
    if not scored:
        raise InputError(f"{truth.name}: no row has a gold label. Name another column with --label.")
    if len(scored) < len(truth.labels):
        log.info(
            f"{truth.name}: rows without a gold label are not scored: {len(truth.labels) - len(scored):,}."
        )
    number = {label: index for index, label in enumerate(labels)}
    gold_numbers = np.array([number[truth.labels[row]] for row in scored])
    predictions = {}
    for name in names:
        guesses = _joined(truth, _read_predictions(name, options, labels), scored)
        if not number.keys() & guesses or "" in guesses:
            row = guesses.index("") if "" in guesses else 0
            raise InputError(
                f"{name}: the prediction for gold row {scored[row] + 1} is {shown(guesses[row])}. "
                f"Give each row one of the gold labels: {', '.join(labels)}."
            )
        if strange := sorted(set(guesses) - set(labels)):
            log.info(
                f"{name}: predicts {', '.join(map(shown, strange[:5]))}, which no gold row has. It scores 0."
            )
        predictions[name] = np.array([[number.setdefault(guess, len(number)) for guess in guesses]])
    scores = {name: score(gold_numbers, own[0], len(number)).macro_f1 for name, own in predictions.items()}
    resampled = resample(gold_numbers, predictions, len(number))
    intervals = {name: interval(values) for name, values in resampled.items()}
    return FileComparison(len(scored), scores, intervals, bootstrap_pairs(scores, resampled))


def _answers(table: Table, column: int, options: ReadOptions, known: Sequence[str] = ()) -> _Answers:
    ids = id_column(table, options)
    cells, *others = read_columns(table, [column] if ids in (None, column) else [column, ids or 0])
    place = f"{table.name}, column {shown(table.columns[column])}"
    # A threshold that is meant for one file's scores leaves another's classes as they are.
    classes = threshold_scores(cells, options.threshold, place)
    spelling = unify_spellings(classes, known)
    return _Answers(
        table.name, [it.strip() for it in others[0]] if others else None, [spelling[it] for it in classes]
    )


def _read_predictions(name: str, options: ReadOptions, labels: Sequence[str]) -> _Answers:
    # --label is the gold file's column. A copy of it here would score a perfect 1.
    hints = replace(options.as_hints(), label=None)
    table = open_table(name, hints)
    named = [column for column, title in enumerate(table.columns) if PREDICTION.fullmatch(name_key(title))]
    if not named:
        keys = set(map(label_key, labels))
        named = [it for it in range(len(table.columns)) if set(map(label_key, table.values(it))) <= keys]
        named = [it for it in named if table.values(it)] or [
            it for it in [find_label_column(table, hints)] if it is not None
        ]
    if len(named) != 1:
        found = " and ".join(shown(table.columns[it]) for it in named)
        cause = f"the predictions could be in {found}" if named else "no column holds predictions"
        raise InputError(f'{name}: {cause}. Give the right column the header "prediction".')
    return _answers(table, named[0], hints, labels)


def _joined(truth: _Answers, guesses: _Answers, rows: Sequence[int]) -> list[str]:
    """The predictions for the given gold rows: by id where both files have ids, else by position."""
    if truth.ids is None or guesses.ids is None or truth.ids == guesses.ids:
        if len(guesses.labels) != len(truth.labels):
            raise InputError(
                f"{guesses.name} has {len(guesses.labels):,} rows, but {truth.name} {len(truth.labels):,}. "
                "Give both files the same rows, or an id column."
            )
        return [guesses.labels[row] for row in rows]
    for answers in (truth, guesses):
        seen: set[str] = set()
        for id_ in answers.ids or ():
            if id_ in seen:
                raise InputError(f"{answers.name}: the id {shown(id_)} is on two rows. Make the ids unique.")
            seen.add(id_)
    by_id = dict(zip(guesses.ids, guesses.labels, strict=True))
    if missing := [truth.ids[row] for row in rows if truth.ids[row] not in by_id]:
        raise InputError(
            f"{guesses.name} has no prediction for {len(missing):,} of the gold rows, such as id "
            f"{shown(missing[0])}. A test set is scored whole: predict every row."
        )
    return [by_id[truth.ids[row]] for row in rows]
