"""Rows and columns, whatever format they came from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from brickbat.data_sources.cells import cell_text
from brickbat.data_sources.limits import MAX_CELL_CHARACTERS, check_width, too_long

Row = list[Any]
_SAMPLE_ROWS = 1_000
_SAMPLE_SIZE = 2**23


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    #: Every row once, in order, each as long as `columns`.
    rows: Iterator[Row]
    #: The first rows as text, for choosing columns. They are in `rows` too.
    sample: tuple[tuple[str, ...], ...]
    has_header: bool = True
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        columns: Sequence[str],
        rows: Iterable[Row],
        has_header: bool = True,
        notes: Sequence[str] = (),
    ) -> "Table":
        """A table whose size is held to the limits as it streams."""
        check_width(name, len(columns))
        rest = _within_limits(name, rows)
        first, size = [], 0
        for row in rest:
            first.append(row)
            size += sum(len(cell) for cell in row if isinstance(cell, str))
            if len(first) == _SAMPLE_ROWS or size > _SAMPLE_SIZE:
                break
        sample = tuple(tuple(map(cell_text, row)) for row in first)
        return cls(name, tuple(columns), chain(first, rest), sample, has_header, tuple(notes))

    def values(self, column: int) -> list[str]:
        """The sample's filled cells in one column."""
        return [cell for row in self.sample if (cell := row[column].strip())]


def _within_limits(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        for cell in row:
            if type(cell) is str and len(cell) > MAX_CELL_CHARACTERS:
                raise too_long(f"{name}, row {number}")
        yield row
