"""Significance for files of predictions, from brickbat or from any other tool."""

import itertools
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brickbat.arrays import Integers
from brickbat.corpora.columns import (
    asked_column,
    column_title,
    find_label_column,
    find_text_column,
    id_column,
    label_column,
    label_columns,
    post_column,
    text_column,
    with_nested_columns,
)
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import families
from brickbat.corpora.label_sets import NO_LABELS, answers
from brickbat.corpora.labelling import with_labels
from brickbat.corpora.labels import label_key, labels_text
from brickbat.corpora.loading import open_table
from brickbat.corpora.renaming import rename_labels
from brickbat.corpora.selection import Selection, marked_for_test, split_column
from brickbat.corpora.targets import Targets
from brickbat.corpora.votes import gather_votes
from brickbat.errors import InputError
from brickbat.notes import Caveat, Note, tell
from brickbat.stats.estimates import Interval, resample
from brickbat.stats.significance import Pair, bootstrap_pairs
from brickbat.tables.cells import shown
from brickbat.tables.names import PREDICTION, name_key
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.table import Table

_WHOLE = "A test set is scored whole: predict every row."


@dataclass(frozen=True)
class FileComparison:
    rows: int
    #: Macro-F1, by file as it was named.
    scores: dict[str, float]
    intervals: dict[str, Interval]
    pairs: list[Pair]


class _File(NamedTuple):
    """A table in memory, with its labels or predictions."""

    table: Table
    options: ReadOptions
    columns: list[list[str]]
    #: Its ids are the numbers of its rows in `columns`, from 1.
    corpus: Corpus
    #: The columns that the labels came from.
    labelled: Sequence[int]

    @classmethod
    def read(
        cls,
        table: Table,
        options: ReadOptions,
        several: list[int],
        one: Callable[[], int],
        known: Sequence[str] = (),
    ) -> "_File":
        selection, labelled = Selection(table, options), several or [one()]
        *cells, _ = selection.cells({str(at): at for at in range(len(table.columns))}).values()
        columns = [list(map(str.strip, it)) for it in cells]
        ids = [str(row) for row in range(1, len(columns[0]) + 1)]
        chosen = Note(f"{table.name}: labels from {', '.join(column_title(table, it) for it in labelled)}.")
        corpus = Corpus(
            table.name, tuple(ids), tuple(ids), (), notes=(*table.notes, chosen, *selection.notes())
        )
        corpus = with_labels(
            corpus, table, {at: columns[at] for at in labelled}, bool(several), options, known
        )
        if not known and (annotator := asked_column(table, "annotator", options)) is not None:
            posts = columns[post_column(table, options, text_column(table, options))]
            firsts = dict(zip(reversed(posts), reversed(ids), strict=True))
            corpus = gather_votes(
                replace(corpus, ids=(own := tuple(firsts[it] for it in posts)), texts=own), columns[annotator]
            )[0]
        corpus = rename_labels(corpus, options.label_map, known)
        return cls(table, options, columns, corpus, labelled)

    @property
    def rows(self) -> list[int]:
        return [int(it) - 1 for it in self.corpus.ids]

    @property
    def labels(self) -> list[str]:
        """For every row of the table. One that was left out has none."""
        found = dict(zip(self.rows, self.corpus.labels, strict=True))
        return [found.get(row, "") for row in range(len(self.columns[0]))]


def compare_files(
    gold: str | Path, files: Sequence[str | Path], options: ReadOptions = AUTOMATIC
) -> FileComparison:
    """Score each file against the gold labels, and test each pair by a paired bootstrap."""
    names = [str(file) for file in files]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{repeated} is named twice. Name each file once.")
    own = options.of_first(gold)
    table = with_nested_columns(open_table(gold, own), own, labelled=True)
    truth = _scored(_File.read(table, own, label_columns(table, own), partial(label_column, table, own)))
    scored, labels = truth.rows, list(truth.corpus.counts())
    number = {label: index for index, label in enumerate(labels)}
    # The gold file's label column has no meaning here: a copy of it would score a perfect 1.
    lent = replace(
        options, text=None, label=None, id=options.id and table.columns[id_column(table, own) or 0]
    )
    predictions = {}
    for name in names:
        read = _read_predictions(name, lent.of_further(name), truth.corpus)
        guesses = _joined(truth, read, scored)
        if not truth.corpus.exclusive:
            predictions[name] = _label_sets(read.corpus, guesses, labels)
            continue
        if not number.keys() & guesses or "" in guesses:
            row = guesses.index("") if "" in guesses else 0
            raise InputError(
                f"{name}: the prediction for gold row {scored[row] + 1} is {shown(guesses[row])}. Give each "
                f"row one of the gold labels ({', '.join(labels)}), or rename them with "
                f"--for {shlex.quote(name)} --label-map."
            )
        if strange := ", ".join(map(shown, sorted(set(guesses) - set(labels))[:5])):
            tell(Caveat(f"{name}: predicts {strange}, which no gold row has. It scores 0."))
        predictions[name] = np.array([number.setdefault(guess, len(number)) for guess in guesses])
    gold_numbers = Targets.named(truth.corpus, labels).numbers
    resampled = resample(gold_numbers, predictions, len(number), _families(truth, scored))
    return FileComparison(
        len(scored),
        {name: it.value for name, it in resampled.items()},
        {name: it.interval() for name, it in resampled.items()},
        bootstrap_pairs(resampled),
    )


def _scored(truth: _File) -> _File:
    table, corpus, split = truth.table, truth.corpus, split_column(truth.table, truth.options)
    tested = [] if split is None else marked_for_test(truth.columns[split], table, split, truth.options)
    if any(tested):
        corpus = corpus.leaving_out((not tested[row] for row in truth.rows), "not marked test")
    if not (corpus := corpus.leaving_out((not it for it in corpus.labels), "without a gold label")):
        raise InputError(f"{table.name}: no row has a gold label. Name another column with --label.")
    tell(*corpus.notes)
    return truth._replace(corpus=corpus)


def _label_sets(read: Corpus, guesses: Sequence[str], labels: Sequence[str]) -> Integers:
    """A blank prediction is one of no label."""
    if strange := sorted(set(read.counts()) - {"", NO_LABELS, *labels}):
        tell(Caveat(f"{read.name}: predicts {labels_text(strange)}, of which the gold rows say nothing."))
    if strange and not set(read.counts()) & set(labels):
        raise InputError(
            f"{read.name}: predicts none of the gold labels ({', '.join(labels)}). Rename its own with "
            f"--for {shlex.quote(read.name)} --label-map."
        )
    found = {guess: answers(guess, labels) for guess in set(guesses)}
    return np.array([found[guess] for guess in guesses]).clip(0)


def _families(truth: _File, rows: Sequence[int]) -> Integers:
    text = find_text_column(truth.table, truth.options)
    group = asked_column(truth.table, "group", truth.options)
    texts, groups = (
        [""] * len(rows) if at is None else [truth.columns[at][row] for row in rows] for at in (text, group)
    )
    # Shared files often have one placeholder where the posts were.
    withheld = max(Counter(texts).values()) > len(texts) / 2
    return families(Corpus.of_texts([""] * len(rows) if withheld else texts, groups=groups))


def _read_predictions(name: str, options: ReadOptions, gold: Corpus) -> _File:
    table, labels = open_table(name, options), list(gold.counts())
    if (
        gold.names
        and options.label is None
        and not any(map(PREDICTION.fullmatch, map(name_key, table.columns)))
    ):
        options = replace(options, label=gold.names)
    read = _File.read(
        table,
        options,
        label_columns(table, options),
        partial(_prediction_column, table, options, labels),
        labels,
    )
    tell(*read.corpus.notes)
    if gold.exclusive and read.corpus.names:
        raise InputError(f"{name}: gives a post several labels, and the gold rows have one. Predict one.")
    return read


def _prediction_column(table: Table, options: ReadOptions, labels: Sequence[str]) -> int:
    if (asked := asked_column(table, "label", options)) is not None:
        return asked
    columns, keys = range(len(table.columns)), set(map(label_key, labels))
    named = (
        [it for it in columns if PREDICTION.fullmatch(name_key(table.columns[it]))]
        or [it for it in columns if table.values(it) and set(map(label_key, table.values(it))) <= keys]
        or [it for it in [find_label_column(table, options)] if it is not None]
    )
    if len(named) != 1:
        found = " and ".join(shown(table.columns[it]) for it in named)
        cause = f"the predictions could be in {found}" if named else "no column holds predictions"
        raise InputError(
            f"{table.name}: {cause}. Name theirs, "
            f"as with {options.typed('label', table.columns[(named or columns)[-1]])}"
        )
    return named[0]


def _keys(truth: _File, guesses: _File) -> Iterator[tuple[int, int]]:
    """The pairs of columns that could join the files: their ids, and any with one name or the same values."""
    ids = [id_column(it.table, it.options) for it in (truth, guesses)]
    if ids[0] is not None and ids[1] is not None:
        yield ids[0], ids[1]
    if truth.options.id or "id" not in guesses.options.borrowed:
        return
    offered = {at: set(it) for at, it in enumerate(guesses.columns) if at not in guesses.labelled}
    for ours, column in enumerate(truth.columns):
        # Any ranking has the values of a column that counts the rows.
        values = set() if _counts_rows(column) else set(column)
        for theirs, own in offered.items() if ours not in truth.labelled else ():
            named = name_key(truth.table.columns[ours]) == name_key(guesses.table.columns[theirs])
            if (named and truth.table.has_header) or 2 * len(values & own) > len(guesses.columns[0]):
                yield ours, theirs


def _joined(truth: _File, guesses: _File, rows: Sequence[int]) -> list[str]:
    """The predictions for the given gold rows, by a column that tells the rows apart, or else by position."""
    name, labels, joins, faults = guesses.table.name, guesses.labels, {}, list[str]()
    text, ids = find_text_column(truth.table, truth.options), id_column(truth.table, truth.options)
    for ours, theirs in dict.fromkeys(_keys(truth, guesses)):
        wanted, offered = [truth.columns[ours][row] for row in rows], guesses.columns[theirs]
        if ours == text and 2 * len(set(wanted)) > len(wanted):  # Copies of a post pair off in their order.
            wanted, offered = _numbered(wanted), _numbered(offered)
        by_key = dict(zip(offered, labels, strict=True))
        unique = len(set(wanted)) == len(wanted) and len(by_key) == len(offered)
        if unique and by_key.keys() >= set(wanted):
            joins[_counts_rows(offered), column_title(truth.table, ours)] = [by_key[key] for key in wanted]
        elif _counts_rows(offered) and by_key.keys().isdisjoint(wanted):
            continue  # A table's own row numbers are not ids.
        elif ours == ids and truth.columns[ours] != offered:
            faults.append(_id_fault(wanted, offered))
        elif ours == text and unique:
            faults += _text_faults(wanted, offered)
    if joins:
        # A file that was shuffled and saved again has new row numbers, so those count last.
        (counter, title), *others = sorted(joins, key=itemgetter(0))
        if rivals := [it[1] for it in others if it[0] == counter and joins[it] != joins[counter, title]]:
            raise InputError(
                f"{name}: {title} and {rivals[0]} pair the rows differently. Name one, as with --id {title}"
            )
        tell(Note(f"{name}: joined to the gold rows by {title}."))
        return joins[counter, title]
    if faults:
        raise InputError(f"{name} {faults[0]}")
    if len(labels) not in (len(truth.columns[0]), len(rows)):
        raise InputError(
            f"{name} has {len(labels):,} rows, but {truth.table.name} {len(rows):,}. "
            "Give both files the same rows, or an id column."
        )
    tell(Caveat(f"{name}: shares no id with {truth.table.name}, so the rows are joined by position."))
    return labels if len(labels) == len(rows) else [labels[row] for row in rows]


def _counts_rows(keys: Sequence[str]) -> bool:
    return keys[0].isdecimal() and all(key == str(number) for number, key in enumerate(keys, int(keys[0])))


def _id_fault(wanted: Sequence[str], offered: Sequence[str]) -> str:
    if twice := [key for keys in (wanted, offered) for key, count in Counter(keys).items() if count > 1]:
        return f"cannot be joined: the id {shown(twice[0])} is on two rows. Make the ids unique."
    present = set(offered)
    missing = [key for key in wanted if key not in present]
    return (
        f"has no prediction for {len(missing):,} of the gold rows, such as id {shown(missing[0])}. {_WHOLE}"
    )


def _text_faults(wanted: Sequence[str], offered: Sequence[str]) -> Iterator[str]:
    """Another tool may have cleaned the posts. That is no fault while they keep their places."""
    shared = set(wanted) & set(offered)
    if len(shared) > len(wanted) / 2 and len(offered) != len(wanted):
        yield f"has no prediction for {len(wanted) - len(shared):,} of the gold rows. {_WHOLE}"
    elif sum(a in shared and a != b for a, b in zip(wanted, offered, strict=False)) > len(wanted) / 2:
        yield "has the posts in another order, and some are changed. Give both files an id column."


def _numbered(texts: Sequence[str]) -> list[str]:
    copies = defaultdict[str, Iterator[int]](itertools.count)
    return [f"{next(copies[text])} {text}" for text in texts]
