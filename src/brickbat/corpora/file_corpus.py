"""A user's table as a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from brickbat.corpora.columns import (
    asked_column,
    column_title,
    find_label_column,
    id_column,
    label_column,
    label_columns,
    post_column,
    text_column,
    with_nested_columns,
)
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.labelling import with_labels
from brickbat.corpora.selection import Selection, marked_for_test, split_column
from brickbat.corpora.votes import gather_votes
from brickbat.errors import InputError
from brickbat.notes import Caveat, Note, count_rows
from brickbat.tables.cells import shown
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import MAX_CLASSES, Table, no_rows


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
    text, several = text_column(table, options), [] if labels is False else label_columns(table, options)
    annotator = asked_column(table, "annotator", options)
    roles = {
        "text": text,
        "label": None if labels is False or several else find_label_column(table, options, known),
        "id": id_column(table, options) if annotator is None else post_column(table, options, text),
        "group": asked_column(table, "group", options),
        "split": split_column(table, options),
        "annotator": annotator,
        "by": asked_column(table, "by", options),
    }
    if labels and not several and roles["label"] is None:
        roles["label"] = label_column(table, options)
    chosen = {role: column for role, column in roles.items() if column is not None}
    labelled = [chosen["label"]] if "label" in chosen else several
    selection = Selection(table, options)
    if labelled:
        selection.check_accepted(labelled)
    cells = selection.cells(
        {it: at for it, at in chosen.items() if it != "label"} | {str(at): at for at in labelled}
    )
    described = [f"{role} from {column_title(table, column)}" for role, column in chosen.items()]
    described += [f"labels from {', '.join(column_title(table, it) for it in several)}"] * bool(several)
    numbered = "" if "id" in chosen else "; rows numbered from 1"
    notes = [*table.notes, Note(f"{table.name}: {', '.join(described)}{numbered}."), *selection.notes()]
    ids = tuple(map(str.strip, cells.get("id", cells["row"])))
    if annotator is None and (repeats := len(ids) - len(set(ids))):
        notes.append(Note(f"{table.name}: {count_rows(repeats)} with the id of an earlier row."))
    if options.group and "group" not in chosen:
        doubt = "so its rows may share a group with training rows"
        notes.append(Caveat(f"{table.name}: has no column {shown(options.group)}, {doubt}."))
    groups, slices = (tuple(map(str.strip, cells.get(role, ()))) for role in ("group", "by"))
    if len(set(slices)) > MAX_CLASSES:
        raise InputError(
            f"{table.name}: --by has {len(set(slices)):,} values, and the limit is {MAX_CLASSES}. "
            "Name a column with fewer, such as a language."
        )
    corpus = Corpus(table.name, ids, tuple(cells["text"]), (), groups, notes=tuple(notes), slices=slices)
    if labelled:
        corpus = with_labels(
            corpus, table, {at: cells[str(at)] for at in labelled}, bool(several), options, known
        )
    tested = marked_for_test(cells["split"], table, chosen["split"], options) if "split" in chosen else []
    if annotator is not None:
        corpus, firsts = gather_votes(corpus, cells["annotator"])
        tested = tested and [tested[row] for row in firsts]
        if chosen["id"] == text:  # An id is printed where a post must not be.
            corpus = replace(corpus, ids=tuple(cells["row"][row] for row in firsts))
    names: dict[str, Any] = {
        role: table.columns[at] for role, at in chosen.items() if role == "label" or getattr(options, role)
    }
    names |= {"label": tuple(table.columns[at] for at in several)} if several else {}
    return Contents(corpus, tested, replace(options, **names))
