"""A user's table as a corpus."""

from collections.abc import Sequence

from brickbat.data_sources.cells import cell_text, shown
from brickbat.data_sources.columns import (
    asked_column,
    find_label_column,
    id_column,
    label_column,
    text_column,
)
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.grids import no_rows
from brickbat.data_sources.labels import threshold_scores, unify_spellings
from brickbat.data_sources.limits import MAX_CLASSES
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Table
from brickbat.errors import InputError


def file_corpus(table: Table, options: ReadOptions, need_labels: bool, known: Sequence[str] = ()) -> Corpus:
    """Every row of the table. A missing label is empty, and `labels` is empty without a label column."""
    if not table.sample:
        raise no_rows(table.name)
    roles = {
        "text": text_column(table, options),
        "label": label_column(table, options) if need_labels else _optional_label(table, options, known),
        "id": id_column(table, options),
        "group": asked_column(table, "group", options),
    }
    chosen = {role: column for role, column in roles.items() if column is not None}
    cells = dict(zip(chosen, read_columns(table, list(chosen.values())), strict=True))
    described = ", ".join(f"{role} from {_named(table, column)}" for role, column in chosen.items())
    notes = [*table.notes, f"{table.name}: {described}{'' if 'id' in chosen else '; rows numbered from 1'}."]
    ids = tuple(map(str.strip, cells["id"])) if "id" in cells else numbered(len(cells["text"]))
    if repeats := len(ids) - len(set(ids)):
        notes.append(f"{table.name}: {count_rows(repeats)} with the id of an earlier row.")
    labels: tuple[str, ...] = ()
    if "label" in chosen:
        place = f"{table.name}, column {shown(table.columns[chosen['label']])}"
        labels = _labels(threshold_scores(cells["label"], options.threshold, place), known, place, notes)
    groups = tuple(map(str.strip, cells.get("group", ())))
    return Corpus(table.name, ids, tuple(cells["text"]), labels, groups, notes=tuple(notes))


def read_columns(table: Table, columns: Sequence[int]) -> list[list[str]]:
    """The table's remaining rows, as one list of texts for each of `columns`."""
    collected: list[list[str]] = [[] for _ in columns]
    pairs = list(zip(columns, collected, strict=True))
    for row in table.rows:
        for column, cells in pairs:
            cells.append(cell_text(row[column]))
    return collected


def numbered(count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def count_rows(count: int) -> str:
    return f"{count:,} row" + "s" * (count != 1)


def _optional_label(table: Table, options: ReadOptions, known: Sequence[str]) -> int | None:
    # --label names the training file's column, which an unlabelled test file lacks.
    if find_label_column(table, options.as_hints(), known) is None:
        return None
    return find_label_column(table, options, known)


def _named(table: Table, column: int) -> str:
    name = table.columns[column].strip()
    return shown(name) if table.has_header and name else f"column {column + 1}"


def _labels(cells: Sequence[str], known: Sequence[str], place: str, notes: list[str]) -> tuple[str, ...]:
    labels = unify_spellings(cells, known)
    if (classes := len(set(labels.values()) - {""})) > MAX_CLASSES:
        raise InputError(
            f"{place}: has {classes:,} different labels, and the limit is {MAX_CLASSES}. "
            "Choose another column with --label, or give --threshold if these are scores."
        )
    respelt = [f"{shown(cell)} as {shown(it)}" for cell, it in labels.items() if it and it != cell.strip()]
    if respelt:
        notes.append(f"{place}: read {', '.join(respelt[:10])}.")
    return tuple(labels[cell] for cell in cells)
