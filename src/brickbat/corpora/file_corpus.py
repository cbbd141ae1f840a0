"""A user's table as a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from brickbat.corpora.columns import (
    asked_column,
    find_label_column,
    id_column,
    label_column,
    text_column,
    with_nested_columns,
)
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.labels import read_labels
from brickbat.corpora.selection import Selection, marked_for_test, split_column
from brickbat.notes import Caveat, Note, count_rows
from brickbat.tables.cells import shown
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import Table, no_rows


class Contents(NamedTuple):
    """All that a source holds. A missing label is empty, and `labels` is empty without a label column."""

    corpus: Corpus
    #: Whether each row is marked for testing. Empty where nothing says.
    tested: Sequence[bool]
    #: The options with each column by its name, for further files, whose columns may lie otherwise.
    options: ReadOptions


def file_corpus(
    table: Table, options: ReadOptions, labels: bool | None, known: Sequence[str] = ()
) -> Contents:
    """`labels` says whether the table must have them, or they are not read; None takes them if it has."""
    if not table.sample:
        raise no_rows(table.name)
    table = with_nested_columns(table, options, labels is not False)
    roles = {
        "text": text_column(table, options),
        "label": None if labels is False else find_label_column(table, options, known),
        "id": id_column(table, options),
        "group": asked_column(table, "group", options),
        "split": split_column(table, options),
    }
    if labels and roles["label"] is None:
        roles["label"] = label_column(table, options)
    chosen = {role: column for role, column in roles.items() if column is not None}
    selection = Selection(table, options)
    if "label" in chosen:
        selection.check_accepted(chosen["label"])
    cells = selection.cells(chosen)
    described = ", ".join(f"{role} from {column_title(table, column)}" for role, column in chosen.items())
    numbered = "" if "id" in chosen else "; rows numbered from 1"
    notes = [*table.notes, Note(f"{table.name}: {described}{numbered}."), *selection.notes()]
    ids = tuple(map(str.strip, cells.get("id", cells["row"])))
    if repeats := len(ids) - len(set(ids)):
        notes.append(Note(f"{table.name}: {count_rows(repeats)} with the id of an earlier row."))
    if options.group and "group" not in chosen:
        doubt = "so its rows may share a group with training rows"
        notes.append(Caveat(f"{table.name}: has no column {shown(options.group)}, {doubt}."))
    found, read = (
        read_labels(cells["label"], table, chosen["label"], options, known) if "label" in chosen else ([], [])
    )
    groups = tuple(map(str.strip, cells.get("group", ())))
    posts = tuple(cells["text"])
    corpus = Corpus(table.name, ids, posts, tuple(found), groups, notes=(*notes, *read))
    tested = marked_for_test(cells["split"], table, chosen["split"], options) if "split" in chosen else []
    names = {
        role: table.columns[at] for role, at in chosen.items() if role == "label" or getattr(options, role)
    }
    return Contents(corpus, tested, replace(options, **names))  # type: ignore[arg-type]


def column_title(table: Table, column: int) -> str:
    name = table.columns[column].strip()
    return shown(name) if table.has_header and name else f"column {column + 1}"
