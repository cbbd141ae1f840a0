"""Rows and columns, whatever format they came from, and the limits on their size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import cell_text, shown
from brickbat.tables.options import ReadOptions

MAX_CELL_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CLASSES = 200
MAX_UNPACKED_BYTES = 8 * 2**30
#: For workbooks and JSON documents, which are held in memory whole.
MAX_DOCUMENT_BYTES = 2**29
#: Of a sheet from A1 to its last row and column, which is held in memory with its empty cells.
MAX_SHEET_CELLS = 20_000_000
#: Text packs to about a third, so only a decompression bomb passes this ratio on a large file.
MAX_EXPANSION = 100
EXPANSION_APPLIES_FROM_BYTES = 2**28


def check_unpacked_size(name: str, packed: int, unpacked: int, most: int = MAX_UNPACKED_BYTES) -> None:
    limit = min(most, max(EXPANSION_APPLIES_FROM_BYTES, MAX_EXPANSION * packed))
    if unpacked > limit:
        raise InputError(
            f"{name}: its content passes {limit // 2**20:,} MiB, the limit for a file of this kind and size. "
            "Save it as uncompressed CSV or JSON Lines, which may be of any size."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name}: has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep the columns you need."
        )


def too_long(place: str, what: str, limit: int) -> InputError:
    return InputError(f"{place}: {what} passes the limit of {limit:,} characters. Shorten or remove it.")


Row = list[Any]
#: The steps that lead to a nested value.
Field = tuple[str, ...]
_MAX_DEPTH = 8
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
    notes: tuple[Note, ...] = ()
    #: The same rows as they were stored.
    head: tuple[Row, ...] = ()
    #: For a column of class numbers, the names that the file gives them.
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        name: str,
        columns: Sequence[str],
        rows: Iterable[Row],
        has_header: bool = True,
        notes: Sequence[Note] = (),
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
        return cls(name, tuple(columns), chain(first, rest), sample, has_header, tuple(notes), tuple(first))

    def values(self, column: int) -> list[str]:
        """The sample's filled cells in one column."""
        return [cell for row in self.sample if (cell := row[column].strip())]

    def holds_objects(self, column: int) -> bool:
        return any(isinstance(row[column], dict) for row in self.head)

    def nested_fields(self, through_lists: bool) -> list[Field]:
        """The paths to the values inside the sample's objects."""
        records = (
            dict(zip(self.columns, row, strict=True)) for row in self.head if {dict, list} & {*map(type, row)}
        )
        paths = (path for record in records for path in _fields(record, (), through_lists))
        return [path for path in dict.fromkeys(paths) if len(path) > 1]

    def with_fields(self, paths: Mapping[str, Field]) -> "Table":
        """With a further column, under its name, for each path that leads to a value in the sample."""

        def follow(row: Row, path: Field) -> Any:
            return _follow(dict(zip(self.columns, row, strict=True)), path)

        found = {
            name: it for name, it in paths.items() if any(follow(row, it) is not None for row in self.head)
        }
        if not found:
            return self
        rows = ([*row, *(follow(row, path) for path in found.values())] for row in self.rows)
        wider = Table.of(self.name, [*self.columns, *found], rows, self.has_header, self.notes)
        return replace(wider, class_names=self.class_names)


def _fields(value: Any, path: Field, through_lists: bool) -> Iterator[Field]:
    if isinstance(value, dict):
        for key, inner in value.items() if len(path) < _MAX_DEPTH else ():
            yield from _fields(inner, (*path, key), through_lists)
    elif through_lists and isinstance(value, list) and value and isinstance(value[0], dict):
        for item in value:
            yield from _fields(item, path, through_lists)
    else:
        yield path


def _follow(value: Any, path: Field) -> Any:
    """A number picks an item of a list. A key is looked up in every item."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(value, dict):
        key = step if step in value else next((it for it in value if it.casefold() == step.casefold()), None)
        return _follow(value.get(key), rest)
    if not isinstance(value, list):
        return None
    if step.isdecimal():
        return _follow(value[int(step)], rest) if int(step) < len(value) else None
    found = [it for item in value if (it := _follow(item, path)) is not None]
    return found[0] if len(found) == 1 else found or None


def no_rows(name: str) -> InputError:
    return InputError(f"{name}: has no rows. Give a file with one text to a row.")


def chosen_part(
    name: str, what: str, parts: Sequence[str], likely: Sequence[str], options: ReadOptions
) -> str:
    """The sheet or list that `--sheet` names, or else the only likely one."""
    asked = options.sheet
    matches = likely if asked is None else [it for it in parts if it.casefold() == asked.casefold()][:1]
    if len(matches) == 1:
        return matches[0]
    cause = f"several {what}s could hold the rows" if asked is None else f"has no {what} {shown(asked)}, only"
    choices = likely if asked is None and likely else parts
    raise InputError(
        f"{name}: {cause}: {', '.join(map(shown, choices[:30]))}. "
        f"Read one at a time, as with {options.typed('sheet', choices[0])}"
    )


def _within_limits(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        for cell in row:
            if type(cell) is str and len(cell) > MAX_CELL_CHARACTERS:
                raise too_long(f"{name}, row {number}", "a text", MAX_CELL_CHARACTERS)
        yield row
