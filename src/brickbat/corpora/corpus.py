"""Labelled texts, as every later stage sees them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

from brickbat.notes import Note, count_rows
from brickbat.text.keys import duplicate_keys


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

    @classmethod
    def of_texts(
        cls, texts: Sequence[str], labels: Sequence[str] = (), groups: Sequence[str] = ()
    ) -> "Corpus":
        ids = tuple(map(str, range(len(texts))))
        return cls("the training data", ids, tuple(texts), tuple(labels), tuple(groups))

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

    def counts(self) -> dict[str, int]:
        """Rows per label, in the labels' sorted order."""
        return dict(sorted(Counter(self.labels).items()))

    def take(self, rows: Iterable[int]) -> "Corpus":
        """The given rows, in the given order."""
        wanted = list(rows)

        def pick(column: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(column[row] for row in wanted) if column else ()

        ids, texts, labels, groups = map(pick, (self.ids, self.texts, self.labels, self.groups))
        taken = replace(self, ids=ids, texts=texts, labels=labels, groups=groups)
        if "keys" in vars(self):  # They are the main cost of reading.
            vars(taken)["keys"] = [self.keys[row] for row in wanted]
        return taken
