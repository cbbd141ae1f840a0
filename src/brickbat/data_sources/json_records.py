"""JSON Lines, and JSON documents that hold a list of records."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from brickbat.data_sources.decoding import Lines
from brickbat.data_sources.grids import no_rows
from brickbat.data_sources.limits import MAX_DOCUMENT_BYTES, check_unpacked_size, check_width
from brickbat.data_sources.table import Table
from brickbat.errors import InputError

Record = dict[str, Any]
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_decode = json.JSONDecoder(strict=False).decode


def is_json(lines: Lines, suffix: str) -> bool:
    first = _first_line(lines)
    if suffix in _SUFFIXES:
        return True
    return first in ("[", "{") or (first.startswith(("{", "[{")) and _parses(first))


def read_json(lines: Lines, suffix: str, size: int, notes: Sequence[str]) -> Table:
    first = _first_line(lines)
    several = sum(1 for _ in zip(range(2), filter(str.strip, lines), strict=False)) > 1
    records: Callable[[], Iterable[Record]]
    if first[:1] != "[" and (_parses(first) if several else suffix != ".json"):
        records = lambda: _line_records(lines)  # noqa: E731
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
    rows = ([record.get(key) for key in columns] for record in records())
    return Table.of(lines.name, list(columns), rows, notes=notes)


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
        raise InputError(
            f"{name}, line {line or getattr(error, 'lineno', 1)}: is not JSON ({getattr(error, 'msg', error)}). "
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
        if line.strip():
            yield _record(_parse(line, lines.name, number), lines.name, "line", number)


def _document_records(lines: Lines) -> list[Record]:
    return [
        _record(value, lines.name, "record", number)
        for number, value in enumerate(_items(_parse("".join(lines), lines.name)), 1)
    ]


def _items(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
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
