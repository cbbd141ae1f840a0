"""JSON Lines, and JSON documents that hold a list of records."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import shown
from brickbat.tables.names import is_text_name
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import (
    MAX_DOCUMENT_BYTES,
    Table,
    check_unpacked_size,
    check_width,
    chosen_part,
    no_rows,
)
from brickbat.tables.unpacking import BYTE_ORDER_MARK, Lines

Record = dict[str, Any]
_SUFFIXES = (".json", ".jsonl", ".ndjson")
#: An object with this many values of one type has ids for keys.
_FEWEST_IDS = 8
_decode = json.JSONDecoder(strict=False).decode


def is_json(first_line: str, suffix: str) -> bool:
    first = first_line.strip()
    return suffix in _SUFFIXES or first in ("[", "{") or (first.startswith(("{", "[{")) and _parses(first))


def read_json_records(lines: Lines, suffix: str, size: int, options: ReadOptions) -> Table:
    name, notes = lines.name, list[Note]()
    first, *more = islice(filter(str.strip, lines), 2)
    records: Callable[[], Iterable[Record]] = partial(_line_records, lines)
    if first.lstrip().startswith("[") or not (_parses(first) if more else suffix in _SUFFIXES[1:]):
        check_unpacked_size(name, size, size, MAX_DOCUMENT_BYTES)
        items = _items(_parse("".join(lines), name), name, options, notes)
        records = [_record(it, name, "record", number) for number, it in enumerate(items, 1)].copy
    # A key may first appear on the last line, so the columns take a pass of their own.
    columns: Record = {}
    for record in records():
        columns.update(record)
        check_width(name, len(columns))
    if not columns:
        raise no_rows(name)
    return Table.of(name, list(columns), (list(map(it.get, columns)) for it in records()), notes=notes)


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


def _items(document: Any, name: str, options: ReadOptions, notes: list[Note]) -> list[Any]:
    """A document's records, in any of the ways that programs lay a table out."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if not options.sheet and (records := _whole_table(document, options)) is not None:
        return records
    only_lists = all(isinstance(it, list) for it in document.values())
    if not (lists := dict(_lists(document)) or (document if only_lists else {})):
        return [document]
    with_texts = [
        path
        for path, it in lists.items()
        if any(isinstance(record, str) or _has_text(record, options) for record in it[:100])
    ]
    chosen = chosen_part(name, "list", list(lists), with_texts or list(lists), options)
    if others := [shown(path) for path in lists if path != chosen]:
        notes.append(Note(f"{name}: read the list {shown(chosen)}, not {', '.join(others[:30])}."))
    return lists[chosen]


def _whole_table(document: Record, options: ReadOptions) -> list[Record] | None:
    """The records of an object that is itself the table, and does not just hold a list of them."""
    names, data, values = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]  # pandas: orient="split"
    flat, many = not any(_lists(document)), len(values) >= _FEWEST_IDS
    if all(isinstance(it, list) and len(it) == len(values[0]) for it in values):
        named = _names_text(document, options) and not any(it and isinstance(it[0], dict) for it in values)
        rows = zip(*values, strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows] if named or flat else None
    if _names_text((key for key, it in document.items() if isinstance(it, str)), options):
        return [document]
    if many and all(isinstance(it, str) for it in values):
        return [{"id": key, "text": text} for key, text in document.items()]
    if not all(isinstance(it, dict) for it in values):
        return None
    named = _names_text((key for key, it in values[0].items() if isinstance(it, str)), options)
    return _keyed(document, options) if named or flat or many else None


def _names_text(keys: Iterable[str], options: ReadOptions) -> bool:
    return any(is_text_name(key) or key == options.text for key in keys)


def _has_text(record: Any, options: ReadOptions) -> bool:
    return isinstance(record, dict) and (
        _names_text(record, options) or any(_has_text(it, options) for it in record.values())
    )


def _lists(document: Record, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists of records inside an object, by their paths. Strings under a text's name are records too."""
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{path}{key}.")
        elif (
            isinstance(value, list)
            and value
            and (isinstance(value[0], dict) or (isinstance(value[0], str) and is_text_name(key)))
        ):
            yield path + key, value


def _keyed(document: dict[str, Record], options: ReadOptions) -> list[Record]:
    """An object of objects: records by their ids, or as pandas writes it, columns of cells by their rows."""
    inner = list(dict.fromkeys(key for value in document.values() for key in value))
    named_outside, named_inside = _names_text(document, options), _names_text(inner, options)
    if named_inside if named_inside != named_outside else len(inner) < len(document):
        return [{"key" if "id" in inner else "id": key, **record} for key, record in document.items()]
    return [{column: cells.get(row) for column, cells in document.items()} for row in inner]
