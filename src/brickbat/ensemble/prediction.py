"""Predictions for a table of any size."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.data_sources.columns import cell_text, text_column
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.data_sources.tables import open_table
from brickbat.data_sources.writing import check_target, write_table
from brickbat.ensemble.cascade import Cascade, load_model
from brickbat.ensemble.flagging import Flag
from brickbat.ensemble.model import Ensemble
from brickbat.errors import InputError
from brickbat.models.trained import CHUNK
from brickbat.progress import bar, log

#: Members of a higher cost take far longer over a row than reading it twice does.
_WORTH_COUNTING = 10


def prediction_columns(labels: Sequence[str]) -> list[str]:
    return ["prediction", *(f"p_{label}" for label in labels)]


def prediction_cells(labels: Sequence[str], probabilities: Floats) -> list[list[Any]]:
    best = probabilities.argmax(axis=1).tolist()
    return [[labels[label], *row] for label, row in zip(best, probabilities.round(6).tolist(), strict=True)]


def predict_texts(ensemble: Ensemble, texts: Sequence[str]) -> Floats:
    """`predict_proba` with a progress bar."""
    parts = [np.empty((0, len(ensemble.labels)))]
    with bar("Predicting", len(texts)) as advance:
        for start in range(0, len(texts), CHUNK):
            parts.append(ensemble.predict_proba(texts[start : start + CHUNK]))
            advance(len(parts[-1]))
    return np.concatenate(parts)


def asked_flag(
    ensemble: Ensemble | Cascade, min_precision: float | None, flag: str | Sequence[str]
) -> Flag | None:
    """The operating point of `--min-precision` and `--flag`, which it announces."""
    if min_precision is None:
        if flag:
            raise InputError("--flag names the label that --min-precision is for. Add --min-precision 0.9.")
        return None
    rule = ensemble.flagging.at(min_precision, flag)
    log.info(str(rule))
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
    if Path(out).exists() and Path(data).exists() and Path(out).samefile(data):
        raise InputError(f"{out}: this is the input file. Give --out another name.")
    table = open_table(data, options)
    column = text_column(table, options)
    ensemble = load_model(Path(model).expanduser())
    rule = asked_flag(ensemble, min_precision, flag)
    log.info(f'{table.name}: reading the texts in column "{table.columns[column]}".')
    added = prediction_columns(ensemble.labels) + (["flagged"] if rule else [])
    kept = [_make_way(name, [*table.columns, *added]) if name in added else name for name in table.columns]
    written = 0
    slow = max(member.spec.implementation.cost for member in ensemble.members) > _WORTH_COUNTING
    rereadable = str(data) != "-" and (Path(data).is_file() or not Path(data).exists())
    # A first pass gives the bar its end, and finds a bad row before an hour is spent on those above it.
    total = sum(1 for _ in open_table(data, options).rows) if slow and rereadable else None

    def rows() -> Iterator[list[Any]]:
        nonlocal written
        with bar("Predicting", total) as advance:
            while chunk := list(islice(table.rows, CHUNK)):
                probabilities = ensemble.predict_proba([cell_text(row[column]) for row in chunk])
                cells = prediction_cells(ensemble.labels, probabilities)
                if rule:
                    cells = [
                        [*own, it] for own, it in zip(cells, rule.apply(probabilities).tolist(), strict=True)
                    ]
                yield from ([*row, *own] for row, own in zip(chunk, cells, strict=True))
                written += len(chunk)
                advance(len(chunk))

    write_table(out, [*kept, *added], rows())
    return written


def _make_way(name: str, taken: Sequence[str]) -> str:
    """The new name of an input column that an added one displaces, such as an earlier `prediction`."""
    while name in taken:
        name = f"input_{name}"
    return name
