"""What a table's label columns hold: classes, shares of votes, lists of labels or votes, or 0/1 columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, islice
from typing import Any

from brickbat.corpora.columns import column_title
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.harm import has_harmless_name
from brickbat.corpora.label_sets import DOUBT, NO, NO_LABELS, SEPARATOR, UNKNOWN, YES, answers, label_set
from brickbat.corpora.labels import (
    MISSING_WORDS,
    check_label_count,
    label_key,
    listed_labels,
    read_labels,
    unify_spellings,
)
from brickbat.corpora.votes import with_votes
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import as_number, shown
from brickbat.tables.names import name_key
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import Table

_ANSWERS = {
    **dict.fromkeys(("1", "true", "yes", "y", "t"), YES),
    **dict.fromkeys(("0", "false", "no", "n", "f"), NO),
    **dict.fromkeys(("", "-1"), UNKNOWN),
}


def with_labels(
    corpus: Corpus,
    table: Table,
    cells: Mapping[int, Sequence[str]],
    several: bool,
    options: ReadOptions,
    known: Sequence[str] = (),
) -> Corpus:
    """With the labels in `cells`, which has the corpus's rows by column: one column, or `several` of 0/1."""
    if several:
        return _from_columns(corpus, table, cells, options, known)
    ((column, own),) = cells.items()
    place = f"{table.name}, column {column_title(table, column)}"
    lists = _lists(set(own), options, known)
    if any(len(set(it)) < len(it) for it in lists.values()):
        return _from_votes(corpus, table, column, [lists[cell] for cell in own], options, known)
    if lists:
        if numbered := table.class_names.get(table.columns[column]):
            by_number = {str(number): name for number, name in enumerate(numbered)}
            lists = {cell: [by_number.get(it, it) for it in items] for cell, items in lists.items()}
        return _from_lists(corpus, own, lists, place, known)
    labels, notes = read_labels(own, table, column, options, known)
    shares = _shares(own, labels, options)
    both = {share: {"0": 1 - share, "1": share} for share in shares if share is not None}
    soft = tuple({} if share is None else both[share] for share in shares)
    return replace(corpus, labels=tuple(labels), shares=soft).noting(*notes)


def _shares(cells: Sequence[str], labels: Sequence[str], options: ReadOptions) -> list[float | None]:
    """For a column of shares, soft targets in which the threshold lies at a half. Otherwise nothing."""
    threshold = options.threshold or 0
    if not (0 < threshold < 1 and set(labels) <= {"0", "1", ""}):
        return []
    scores = {cell: it for cell in set(compress(cells, labels)) if (it := as_number(cell)) is not None}
    if not all(0 <= it <= 1 for it in scores.values()) or set(scores.values()) <= {0, 1}:
        return []
    moved = {
        cell: it / threshold / 2 if it < threshold else 1 - (1 - it) / (1 - threshold) / 2
        for cell, it in scores.items()
    }
    return list(map(moved.get, cells))


def _from_columns(
    corpus: Corpus,
    table: Table,
    cells: Mapping[int, Sequence[str]],
    options: ReadOptions,
    known: Sequence[str],
) -> Corpus:
    by_key = {name_key(it): it for it in known}
    titles = (table.columns[column].strip() or str(column + 1) for column in cells)
    names = tuple(by_key.get(name_key(title) or title, title) for title in titles)
    check_names(names, table.name)
    found, shares = [], {}
    for name, (column, own) in zip(names, cells.items(), strict=True):
        labels, notes = read_labels(own, replace(table, class_names={}), column, options, ("0", "1"))
        # A sheet's last row may add the column up.
        labels = [
            it if it in ("0", "1") or text.strip() else ""
            for it, text in zip(labels, corpus.texts, strict=True)
        ]
        meanings = {label: _ANSWERS.get(label_key(label)) for label in set(labels)}
        if None in meanings.values():
            row, label = next(it for it in enumerate(labels, 1) if meanings[it[1]] is None)
            fix = "Correct it, or name one column of classes. Votes need a row each, and --annotator."
            if as_number(label) is not None:
                fix = f"To read 1 or more as 1, add {options.typed('threshold', 1)}"
            raise InputError(
                f"{table.name}, column {column_title(table, column)}, row {row}: "
                f"{shown(label)} is not 0 or 1, "
                f"as each of several label columns must be. {fix}"
            )
        found.append(list(map(meanings.__getitem__, labels)))
        shares[name], corpus = _shares(own, labels, options), corpus.noting(*notes)
    rows: list[Any] = list(zip(*found, strict=True))
    sets = {row: label_set(names, row) for row in set(rows)}
    shares = {name: own for name, own in shares.items() if own}
    soft = (
        {name: it for name, it in zip(shares, row, strict=True) if it is not None}
        for row in zip(*shares.values(), strict=True)
    )
    return replace(corpus, labels=tuple(map(sets.__getitem__, rows)), names=names, shares=tuple(soft))


def check_names(names: Sequence[str], place: str) -> None:
    check_label_count(names, place)
    for name in names:
        if SEPARATOR in name or name.startswith(DOUBT) or names.count(name) > 1:
            raise InputError(
                f"{place}: the label {shown(name)} comes twice, holds {SEPARATOR} or starts with {DOUBT}. "
                "Rename it."
            )


def _lists(cells: set[str], options: ReadOptions, known: Sequence[str]) -> dict[str, list[str]]:
    """Each cell's items, in a column of lists. Otherwise nothing. A missing label has one empty item."""
    named = set(map(label_key, (*known, *options.label_map)))
    lists = {cell: items for cell in cells if (items := listed_labels(cell)) is not None}
    keys = {cell: label_key(cell) for cell in cells - lists.keys()}
    split = _split(
        [cell for cell, key in keys.items() if key not in named and not cell.startswith(("{", "["))]
    )
    orders = {tuple(map(label_key, items)) for items in split.values()}
    alone = {*keys.values(), *named}
    # A class's own name may hold a comma, but then none of its parts is a label too, or comes in another
    # order.
    if not (
        any(alone & set(it) or len(set(it)) < len(it) or it[-1].startswith(DOUBT) for it in orders)
        or len(set(map(frozenset, orders))) < len(orders)
        or NO_LABELS in cells
    ):
        split = {}
    lists |= {cell: ["" if key in MISSING_WORDS else cell.strip()] for cell, key in keys.items()} | split
    sizes = set(map(len, lists.values()))
    # Beside a label such as NOT, an empty list may be a row that nobody has labelled.
    doubted = NO_LABELS in named or any(map(has_harmless_name, chain.from_iterable(lists.values())))
    return lists if max(sizes, default=0) > 1 or (0 in sizes and not doubted) else {}


def _split(cells: Sequence[str]) -> dict[str, list[str]]:
    """The cells that have several parts. In a column of numbers, a comma is a decimal point."""
    words = [cell for cell in cells if as_number(cell) is None]
    separator = next((it for it in "|;," if any(it in cell for cell in words)), SEPARATOR)
    parts = {cell: [it.strip() for it in cell.split(separator) if it.strip()] for cell in cells}
    return {cell: items for cell, items in parts.items() if len(items) > 1}


def _from_lists(
    corpus: Corpus, cells: Sequence[str], lists: Mapping[str, Sequence[str]], place: str, known: Sequence[str]
) -> Corpus:
    lists = {cell: [] if list(map(label_key, it)) == ["none"] else it for cell, it in lists.items()}
    spelling = unify_spellings([it.removeprefix(DOUBT) for cell in cells for it in lists[cell]], known)
    # A list says that the other labels are absent, even those that no row of this file has.
    names = (*known, *sorted(set(spelling.values()) - {"", *known}))
    check_names(names, place)
    spelling |= {DOUBT + item: DOUBT + name for item, name in spelling.items()}
    joined = {
        cell: SEPARATOR.join(map(spelling.__getitem__, it)) if it else NO_LABELS for cell, it in lists.items()
    }
    sets = {cell: label_set(names, answers(it, names)) for cell, it in joined.items()}
    note = Note(
        f"{place}: read as lists, in which a post has any number of labels and {NO_LABELS} means none."
    )
    return replace(corpus, labels=tuple(map(sets.__getitem__, cells)), names=names).noting(note)


def _from_votes(
    corpus: Corpus,
    table: Table,
    column: int,
    lists: Sequence[Sequence[str]],
    options: ReadOptions,
    known: Sequence[str],
) -> Corpus:
    """Lists in which a label can come twice."""
    place = f"{table.name}, column {column_title(table, column)}"
    votes = list(chain.from_iterable(lists))
    if len({len(it) for it in lists if any(it)}) == 1 and set(map(label_key, set(votes))) <= _ANSWERS.keys():
        raise InputError(
            f"{place}: its lists of 0 and 1 could be votes, or a place for each label. "
            "Give each label a column "
            "of its own, or each vote a row and --annotator."
        )
    labels, notes = read_labels(votes, table, column, options, known)
    rest = iter(labels)
    note = Note(f"{place}: read as lists of votes, since some hold a label twice.")
    return with_votes(corpus.noting(*notes, note), [list(islice(rest, len(it))) for it in lists])
