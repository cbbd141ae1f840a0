"""Predictions for a table of any size."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from brickbat.batching import batches
from brickbat.corpora.columns import text_column
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.file_corpus import column_title
from brickbat.corpora.loading import open_table, source_files
from brickbat.corpora.selection import Selection
from brickbat.errors import InputError
from brickbat.inference.cascade import Cascade, load_model
from brickbat.inference.flagging import Flag
from brickbat.inference.model import Ensemble
from brickbat.inference.predictor import CHUNK, ROW_SIZE
from brickbat.notes import Caveat, Note, tell
from brickbat.outputs import check_not_read
from brickbat.progress import bar
from brickbat.stats.systems import Predictions
from brickbat.tables.cells import post_text
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.writing import check_target, write_table


def prediction_columns(labels: Sequence[str]) -> list[str]:
    return ["prediction", *(f"p_{label}" for label in labels)]


def prediction_cells(labels: Sequence[str], found: Predictions) -> list[list[Any]]:
    rows = zip(found.chosen.tolist(), found.probabilities.round(6).tolist(), strict=True)
    return [[labels[label], *row] for label, row in rows]


def write_predictions(path: Path, corpus: Corpus, labels: Sequence[str], found: Predictions) -> None:
    rows = zip(corpus.ids, corpus.labels or [""] * len(corpus), prediction_cells(labels, found), strict=True)
    write_table(
        path, ["id", "label", *prediction_columns(labels)], ([id_, it, *cells] for id_, it, cells in rows)
    )


def predict_texts(ensemble: Ensemble, texts: Sequence[str]) -> Predictions:
    with bar("Predicting", len(texts)) as advance:
        return ensemble.predict(texts, advance)


def asked_flag(
    ensemble: Ensemble | Cascade, min_precision: float | None, flag: str | Sequence[str]
) -> Flag | None:
    """The operating point of `--min-precision` and `--flag`, which it announces."""
    if min_precision is None:
        if flag:
            raise InputError("--flag names the label that --min-precision is for. Add --min-precision 0.9.")
        return None
    rule = ensemble.flagging.at(min_precision, flag)
    tell(rule.note())
    return rule


def predict_file(
    model: str | Path,
    data: str | Path,
    out: str | Path,
    options: ReadOptions = AUTOMATIC,
    *,
    min_precision: float | None = None,
    flag: str | Sequence[str] = (),
) -> int:
    """Write every row and column of `data` with its prediction, and return the number of rows.

    `min_precision` adds a column `flagged`, for the labels in `flag` or else the harmful ones.
    """
    check_target(out)
    check_not_read([] if out == "-" else [Path(out).expanduser()], files := source_files(data))
    options = options.of_first(data)
    table = open_table(data, options)
    column, selection = text_column(table, options), Selection(table, options)
    place = f"{table.name}, column {column_title(table, column)}"
    ensemble = load_model(Path(model).expanduser())
    rule = asked_flag(ensemble, min_precision, flag)
    tell(*table.notes, Note(f"{table.name}: text from {column_title(table, column)}."))
    if not ensemble.calibrated:
        tell(Caveat(f"{model}: its probabilities overstate the rare classes. Retrain it to calibrate them."))
    added = prediction_columns(ensemble.labels) + (["flagged"] if rule else [])
    kept = [_make_way(name, [*table.columns, *added]) if name in added else name for name in table.columns]
    written, total = 0, None
    # A first pass gives the bar its end, and finds a bad row before an hour is spent on those above it.
    slow = any("model" in it.spec.settings for it in ensemble.members)
    if slow and data != "-" and all(map(Path.is_file, files)):
        total = sum(1 for _ in Selection(open_table(data, options), options).rows())

    def rows() -> Iterator[list[Any]]:
        nonlocal written
        posts = ((row, post_text(row[column], place)) for row in selection.rows())
        with bar("Predicting", total) as advance:
            for chunk in batches(posts, CHUNK, lambda it: len(it[1]) + ROW_SIZE):
                found = ensemble.predict([text for _, text in chunk])
                flags = rule.apply(found.probabilities)[:, None].tolist() if rule else repeat([], len(chunk))
                cells = zip(chunk, prediction_cells(ensemble.labels, found), flags, strict=True)
                yield from ([*row, *own, *flagged] for (row, _), own, flagged in cells)
                written += len(chunk)
                advance(len(chunk))

    write_table(out, [*kept, *added], rows())
    tell(*selection.notes())
    return written


def _make_way(name: str, taken: Sequence[str]) -> str:
    """The new name of an input column that an added one displaces, such as an earlier `prediction`."""
    while name in taken:
        name = f"input_{name}"
    return name
