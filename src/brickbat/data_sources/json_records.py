"""JSON Lines, and JSON documents that hold a list of records."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from brickbat.data_sources.column_names import is_text_name
from brickbat.data_sources.decoding import BYTE_ORDER_MARK, Lines
from brickbat.data_sources.grids import no_rows
from brickbat.data_sources.limits import MAX_DOCUMENT_BYTES, check_unpacked_size, check_width
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.data_sources.table import Table
from brickbat.errors import InputError

Record = dict[str, Any]
#: The keys that lead to a nested value.
Field = tuple[str, ...]
_SAMPLE_RECORDS = 1_000
_MAX_DEPTH = 8
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_decode = json.JSONDecoder(strict=False).decode


def is_json(lines: Lines, suffix: str) -> bool:
    first = _first_line(lines)
    if suffix in _SUFFIXES:
        return True
    return first in ("[", "{") or (first.startswith(("{", "[{")) and _parses(first))


def read_json(
    lines: Lines, suffix: str, size: int, notes: Sequence[str], options: ReadOptions = AUTOMATIC
) -> Table:
    records: Callable[[], Iterable[Record]]
    if _is_record_per_line(lines, suffix):
        records = partial(_line_records, lines)
    else:
        check_unpacked_size(lines.name, size, size, MAX_DOCUMENT_BYTES)
        records = _document_records(lines).copy
    # A key may first appear on the last line, so the columns take a pass of their own.
    columns: Record = {}
    for record in records():
        columns.update(record)
        check_width(lines.name, len(columns))
    if not columns:
        raise no_rows(lines.name)
    nested = _needed_fields(islice(records(), _SAMPLE_RECORDS), list(columns), options)
    rows = ([*map(record.get, columns), *(_field(record, path) for path in nested)] for record in records())
    return Table.of(lines.name, [*columns, *map(".".join, nested)], rows, notes=notes)


def _needed_fields(records: Iterable[Record], columns: list[str], options: ReadOptions) -> list[Field]:
    """The nested fields that become columns too: those asked for, and the text where no key holds it."""
    asked = {it.casefold() for it in (options.text, options.label, options.id, options.group) if it}
    paths = dict.fromkeys(path for record in records for path in _fields(record) if len(path) > 1)
    # An object called "message" or "comment" holds the text; it is not the text.
    parents = {path[0] for path in paths}
    needs_text = not options.text and not any(is_text_name(it) and it not in parents for it in columns)
    return [
        path
        for path in paths
        if ".".join(path).casefold() in asked or (needs_text and is_text_name(path[-1]))
    ]


def _fields(value: Any, path: Field = ()) -> Iterator[Field]:
    if not isinstance(value, dict):
        yield path
    elif len(path) < _MAX_DEPTH:
        for key, inner in value.items():
            yield from _fields(inner, (*path, key))


def _field(value: Any, path: Field) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_record_per_line(lines: Lines, suffix: str) -> bool:
    first, *more = list(islice(filter(None, map(str.strip, lines)), 2)) or [""]
    if first.startswith("["):
        return False
    return _parses(first) if more else suffix != ".json"


def _first_line(lines: Lines) -> str:
    return next(filter(None, map(str.strip, lines)), "")


def _parses(text: str) -> bool:
    try:
        _decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(text: str, name: str, line: int | None = None) -> Any:
    try:
        return _decode(text)
    except (ValueError, RecursionError) as error:
        line, cause = line or getattr(error, "lineno", 1), getattr(error, "msg", error)
        raise InputError(
            f"{name}, line {line}: is not JSON ({cause}). "
            'Write one object to a line, such as {"text": "Hello", "label": "NOT"}.'
        ) from None


def _record(value: Any, name: str, unit: str, number: int) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    raise InputError(f'{name}, {unit} {number}: is not an object. Write it as {{"text": "Hello"}}.')


def _line_records(lines: Lines) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line := line.removeprefix(BYTE_ORDER_MARK).strip():
            yield _record(_parse(line, lines.name, number), lines.name, "line", number)


def _document_records(lines: Lines) -> list[Record]:
    return [
        _record(value, lines.name, "record", number)
        for number, value in enumerate(_items(_parse("".join(lines), lines.name)), 1)
    ]


def _items(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]  # pandas: orient="split"
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1:  # {"data": [...]}
        return lists[0]
    if values and all(isinstance(value, dict) for value in values):  # pandas: {column: {row: cell}}
        rows = dict.fromkeys(row for value in values for row in value)
        return [{column: cells.get(row) for column, cells in document.items()} for row in rows]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]
