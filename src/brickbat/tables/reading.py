"""Opening a file as a table. Its content decides the format; its suffix only breaks ties."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from brickbat.tables.delimited import read_delimited
from brickbat.tables.json_records import is_json, read_json_records
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.table import MAX_DOCUMENT_BYTES, MAX_LINE_CHARACTERS, Row, Table, no_rows
from brickbat.tables.unpacking import ZIP_MAGIC, Lines, open_unpacked, peek, size_of

_WORKBOOK_MAGIC = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")


def read_file(source: str | Path, options: ReadOptions = AUTOMATIC, guarded: bool = True) -> Table:
    """Stream a file, or standard input for `-`. With `guarded`, formula guards are taken off."""
    source = str(source)
    name = "standard input" if source == "-" else source
    with ExitStack() as stack:
        file, suffix = open_unpacked(source, name, stack)
        table = read_stream(file, name, suffix, options, guarded, stack)
        rows = _closing(table.rows, stack.pop_all())
    next(rows)
    return replace(table, rows=rows)


def read_stream(
    file: IO[bytes], name: str, suffix: str, options: ReadOptions, guarded: bool, stack: ExitStack
) -> Table:
    start, size = peek(file, 4), size_of(file)
    if start == b"PAR1":
        from brickbat.tables.parquet import read_parquet

        return read_parquet(file, name)
    if start in _WORKBOOK_MAGIC:
        from brickbat.tables.workbooks import read_workbook

        return read_workbook(file, name, options)
    limit = MAX_DOCUMENT_BYTES if suffix == ".json" else MAX_LINE_CHARACTERS  # A document may be one line.
    lines = stack.enter_context(closing(Lines(file, name, options, limit)))
    if not lines.head:
        raise no_rows(name)
    if is_json(lines.head[0], suffix):
        table = read_json_records(lines, suffix, size, options)
    else:
        table = read_delimited(lines, suffix, options, guarded)
    return replace(table, notes=(*lines.notes, *table.notes))


def _closing(rows: Iterator[Row], stack: ExitStack) -> Iterator[Row]:
    """Once started with `next`, this closes the files even if it is dropped unread."""
    with stack:
        yield []
        yield from rows
