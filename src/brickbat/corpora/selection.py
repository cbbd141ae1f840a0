"""Which of a table's rows count: `--where`, the column of splits, and annotations that were rejected."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from brickbat.corpora.columns import asked_column, named_column
from brickbat.corpora.labels import label_key
from brickbat.errors import InputError
from brickbat.notes import Note, count_rows
from brickbat.tables.cells import cell_text, post_text, shown
from brickbat.tables.names import SPLIT, name_key
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import Row, Table

_SPLIT_WORD = re.compile(
    r"(?:(train(?:ing)?|trn|dev(?:elopment)?|val(?:id(?:ation)?)?)|test(?:ing)?)(?:_?(?:set|data|\d+))?"
)
_ACCEPTED = {"accept", "accepted"}
_VERDICTS = _ACCEPTED | {"reject", "rejected", "ignore", "ignored", "skip", "skipped"}


@dataclass
class Selection:
    """The rows that `--where` keeps, as they stream."""

    table: Table
    options: ReadOptions
    #: The numbers in the file, from 1, of the rows that were left out so far.
    skipped: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._wanted = {
            column: set(map(label_key, map(str, [values] if isinstance(values, str | int) else values)))
            for name, values in self.options.where.items()
            if (column := named_column(self.table, name, "where", self.options)) is not None
        }

    def rows(self) -> Iterator[Row]:
        if not self._wanted:
            yield from self.table.rows
            return
        number = 0
        for number, row in enumerate(self.table.rows, 1):
            if all(label_key(cell_text(row[at])) in keys for at, keys in self._wanted.items()):
                yield row
            else:
                self.skipped.append(number)
        if number == len(self.skipped):
            found = (
                shown(it) for at in self._wanted for it in list(dict.fromkeys(self.table.values(at)))[:10]
            )
            raise InputError(f"{self.table.name}: no row matches --where. The values are {', '.join(found)}.")

    def notes(self) -> list[Note]:
        note = Note(f"{self.table.name}: left out {count_rows(len(self.skipped))} by --where.")
        return [note] if self.skipped else []

    def cells(self, columns: Mapping[str, int]) -> dict[str, list[str]]:
        """Each role's column as texts, and under "row" each row's number in the file."""
        place = f"{self.table.name}, column {shown(self.table.columns[columns.get('text', 0)])}"
        found: dict[str, list[str]] = {role: [] for role in columns}
        readers = [
            (columns[role], own.append, partial(post_text, place=place) if role == "text" else cell_text)
            for role, own in found.items()
        ]
        rows = 0
        for rows, row in enumerate(self.rows(), 1):  # noqa: B007
            for column, append, read in readers:
                cell = row[column]
                append(cell if type(cell) is str and cell.isascii() else read(cell))
        skipped = set(self.skipped)
        return found | {"row": [str(it) for it in range(1, rows + len(skipped) + 1) if it not in skipped]}

    def check_accepted(self, labels: Collection[int]) -> None:
        """Some tools export the labels that a reviewer rejected, with the verdict in another column."""
        for column, name in enumerate(self.table.columns):
            values = set(map(str.casefold, self.table.values(column)))
            if column not in (*labels, *self._wanted) and values <= _VERDICTS and values - _ACCEPTED:
                keep = self.options.typed("where", f"{name}={min(values & _ACCEPTED, default='accept')}")
                raise InputError(
                    f"{self.table.name}: the column {shown(name)} says that some labels were rejected or "
                    f"skipped. To keep the others, add {keep}"
                )


def split_column(table: Table, options: ReadOptions) -> int | None:
    if (options.split or "").lower() == "none":
        return None
    if (asked := asked_column(table, "split", options)) is not None:
        return asked
    for column, name in enumerate(map(name_key, table.columns)):
        values = {name_key(it[:40]) for it in set(table.values(column))}
        words = list(map(_SPLIT_WORD.fullmatch, values))
        if any(words) and (name == "split" or (all(words) and (SPLIT.fullmatch(name) or "train" in values))):
            return column
    return None


def marked_for_test(cells: Sequence[str], table: Table, column: int, options: ReadOptions) -> list[bool]:
    """Whether each row is a test row. Dev rows, and those with no mark, are for training."""
    words = {cell: _SPLIT_WORD.fullmatch(name_key(cell)) for cell in dict.fromkeys(cells) if cell.strip()}
    if unknown := [cell for cell, word in words.items() if not word]:
        raise InputError(
            f"{table.name}, column {shown(table.columns[column])}: {shown(unknown[0])} is not train, dev or "
            f"test. Correct it or, to ignore the column, give {options.typed('split', 'none')}"
        )
    tests = {cell for cell, word in words.items() if word and not word[1]}
    return [cell in tests for cell in cells]
