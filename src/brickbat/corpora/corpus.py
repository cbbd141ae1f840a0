"""Labelled texts, as every later stage sees them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from brickbat.corpora.label_sets import YES, answers
from brickbat.notes import Note, count_rows
from brickbat.text.keys import duplicate_keys

#: The fields that hold something for each row, or nothing at all, and what a row that lacks it gets.
_COLUMNS: dict[str, Any] = dict.fromkeys(("ids", "texts", "labels", "groups", "slices"), "")
_COLUMNS |= {"shares": {}, "votes": ()}


@dataclass(frozen=True)
class Corpus:
    """Parallel ids, texts and labels. In a test set without gold labels, `labels` is empty."""

    name: str
    ids: tuple[str, ...]
    texts: tuple[str, ...]
    labels: tuple[str, ...]
    #: Rows of one group share a fold. Empty where there are no groups; "" is a row in no group.
    groups: tuple[str, ...] = ()
    #: What each label means in the catalogue's terms, most specific first. Empty for a user's file.
    meanings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: What the reader chose or left out, in sentences for the user.
    notes: tuple[Note, ...] = ()
    #: The files that it was read from, which no command may replace.
    files: tuple[Path, ...] = ()
    #: Where a row can have several labels: all that there are. Each of `labels` is then a `label_set`.
    names: tuple[str, ...] = ()
    #: Each row's soft targets, for the labels that have them.
    shares: tuple[Mapping[str, float], ...] = ()
    #: The labels that each row's annotators gave it.
    votes: tuple[tuple[str, ...], ...] = ()
    #: Each row's value in the column of `--by`.
    slices: tuple[str, ...] = ()

    @classmethod
    def of_texts(
        cls, texts: Sequence[str], labels: Sequence[str] = (), groups: Sequence[str] = ()
    ) -> "Corpus":
        ids = tuple(map(str, range(len(texts))))
        return cls("the training data", ids, tuple(texts), tuple(labels), tuple(groups))

    @classmethod
    def joined(cls, name: str, pieces: Sequence["Corpus"]) -> "Corpus":
        columns = {
            column: tuple(cell for it in pieces for cell in getattr(it, column) or [lacking] * len(it))
            for column, lacking in _COLUMNS.items()
            if column in ("ids", "texts", "labels") or any(getattr(it, column) for it in pieces)
        }
        names = tuple(dict.fromkeys(name for it in pieces for name in it.names))
        return cls(name, **columns, names=names, notes=tuple(note for it in pieces for note in it.notes))  # type: ignore[arg-type]

    @property
    def exclusive(self) -> bool:
        """Whether each row has one label."""
        return not self.names

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def keys(self) -> list[str]:
        """Near-duplicates have the same key."""
        return duplicate_keys(self.texts)

    def noting(self, *notes: Note) -> "Corpus":
        return replace(self, notes=(*self.notes, *notes))

    def leaving_out(self, dropped: Iterable[object], reason: str) -> "Corpus":
        """Without the rows for which `dropped` is true, and with a note that counts them."""
        marks = list(map(bool, dropped))
        if not (ids := list(compress(self.ids, marks))):
            return self
        examples = ", ".join(ids[:5]) + ", …" * (len(ids) > 5)
        note = Note(f"{self.name}: left out {count_rows(len(ids))} {reason} (id {examples}).")
        return self.noting(note).take(row for row, mark in enumerate(marks) if not mark)

    def counts(self, answer: int = YES) -> dict[str, int]:
        """Rows per label: classes in sorted order, or `names` with the rows that give this answer."""
        rows = Counter(self.labels)
        if self.exclusive:
            return dict(sorted(rows.items()))
        counts = dict.fromkeys(self.names if rows else (), 0)
        for label, count in rows.items():
            for name, own in zip(self.names, answers(label, self.names), strict=True):
                counts[name] += count * (own == answer)
        return counts

    def rows_with(self, label: str) -> list[int]:
        having = {
            it for it in set(self.labels) if it == label or (self.names and answers(it, [label]) == (YES,))
        }
        return [row for row, it in enumerate(self.labels) if it in having]

    def take(self, rows: Iterable[int]) -> "Corpus":
        """The given rows, in the given order."""
        wanted = list(rows)
        columns: dict[str, Any] = {
            name: tuple(map(column.__getitem__, wanted))
            for name in _COLUMNS
            if (column := getattr(self, name))
        }
        taken = replace(self, **columns)
        if "keys" in vars(self):  # They are the main cost of reading.
            vars(taken)["keys"] = [self.keys[row] for row in wanted]
        return taken
