"""Predictions for a table of any size."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.batching import batches
from brickbat.corpora.columns import column_title, listed_columns, text_column
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import open_table, source_files
from brickbat.corpora.selection import Selection
from brickbat.inference.cascade import Model, load_model
from brickbat.inference.flagging import Flag
from brickbat.inference.predictor import CHUNK, ROW_SIZE
from brickbat.notes import Caveat, Note, count_rows, tell
from brickbat.outputs import check_not_read
from brickbat.progress import bar
from brickbat.stats.estimates import wilson
from brickbat.stats.systems import Predictions
from brickbat.tables.cells import post_text
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.table import Table
from brickbat.tables.writing import check_target, write_table


def prediction_columns(labels: Sequence[str]) -> list[str]:
    return ["prediction", *(f"p_{label}" for label in labels)]


def prediction_cells(labels: Sequence[str], found: Predictions) -> list[list[Any]]:
    rows = zip(found.named(labels), found.probabilities.round(6).tolist(), strict=True)
    return [[label, *row] for label, row in rows]


def write_predictions(path: Path, corpus: Corpus, labels: Sequence[str], found: Predictions) -> None:
    rows = zip(corpus.ids, corpus.labels or [""] * len(corpus), prediction_cells(labels, found), strict=True)
    write_table(
        path, ["id", "label", *prediction_columns(labels)], ([id_, it, *cells] for id_, it, cells in rows)
    )


def predict_texts(ensemble: Model, texts: Sequence[str]) -> Predictions:
    with bar("Predicting", len(texts)) as advance:
        return ensemble.predict(texts, advance)


def asked_flag(
    model: Model,
    flag: str | Sequence[str],
    min_precision: float | None,
    min_recall: float | None,
    flag_share: float | None,
) -> Flag | None:
    """The operating point that the options ask for, if they do, which it announces."""
    if not flag and (min_precision, min_recall, flag_share) == (None, None, None):
        return None
    rule = model.flagging.at(min_precision, flag, min_recall, flag_share)
    tell(rule.note())
    return rule


def predict_file(
    model: str | Path,
    data: str | Path,
    out: str | Path,
    options: ReadOptions = AUTOMATIC,
    *,
    min_precision: float | None = None,
    min_recall: float | None = None,
    flag_share: float | None = None,
    flag: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
) -> int:
    """Write every row and column of `data` with its prediction, and return the number of rows.

    `min_precision`, `min_recall` or `flag_share` adds a column `flagged`, for the labels in `flag` or else
    the harmful ones. With `keep`, only those columns are written.
    """
    check_target(out)
    check_not_read([] if out == "-" else [Path(out).expanduser()], files := source_files(data))
    options = options.of_first(data)
    table = open_table(data, options)
    column, selection = text_column(table, options), Selection(table, options)
    place = f"{table.name}, column {column_title(table, column)}"
    ensemble = load_model(Path(model).expanduser())
    rule = asked_flag(ensemble, flag, min_precision, min_recall, flag_share)
    tell(*table.notes, Note(f"{table.name}: text from {column_title(table, column)}."))
    if not ensemble.calibrated:
        tell(Caveat(f"{model}: its probabilities overstate the rare classes. Retrain it to calibrate them."))
    added = prediction_columns(ensemble.labels) + (["flagged"] if rule else [])
    kept = [_make_way(name, [*table.columns, *added]) if name in added else name for name in table.columns]
    titles = [*kept, *added]
    picked = listed_columns(Table.of("The output", titles, ()), keep, "keep", AUTOMATIC)
    written, flagged, total = 0, 0, None
    # A first pass gives the bar its end, and finds a bad row before an hour is spent on those above it.
    slow = any("model" in it.spec.settings for it in ensemble.members)
    if slow and data != "-" and all(map(Path.is_file, files)):
        total = sum(1 for _ in Selection(open_table(data, options), options).rows())

    def rows() -> Iterator[list[Any]]:
        nonlocal written, flagged
        posts = ((row, post_text(row[column], place)) for row in selection.rows())
        with bar("Predicting", total) as advance:
            for chunk in batches(posts, CHUNK, lambda it: len(it[1]) + ROW_SIZE):
                found = ensemble.predict([text for _, text in chunk])
                flags = rule.apply(found.probabilities)[:, None] if rule else np.zeros((len(chunk), 0))
                cells = zip(chunk, prediction_cells(ensemble.labels, found), flags.tolist(), strict=True)
                whole = ([*row, *own, *marks] for (row, _), own, marks in cells)
                yield from ([row[at] for at in picked] for row in whole) if picked else whole
                written, flagged = written + len(chunk), flagged + int(flags.sum())
                advance(len(chunk))

    write_table(out, [titles[at] for at in picked] or titles, rows())
    tell(*selection.notes())
    if rule and written:
        tell(Note(f"Flagged {flagged:,} of {count_rows(written)} ({flagged / written:.1%})."))
        if flag_share and wilson(flagged / written, written)[0] > flag_share:
            tell(
                Caveat("That is more than --flag-share: these posts look worse than the training posts did.")
            )
    return written


def _make_way(name: str, taken: Sequence[str]) -> str:
    """The new name of an input column that an added one displaces, such as an earlier `prediction`."""
    while name in taken:
        name = f"input_{name}"
    return name
