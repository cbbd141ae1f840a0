"""JSON Lines, and JSON documents that hold a list of records."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from brickbat.data_sources.decoding import BYTE_ORDER_MARK, Lines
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
    rows = ([record.get(key) for key in columns] for record in records())
    return Table.of(lines.name, list(columns), rows, notes=notes)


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
