"""Opening a file as a table. Its content decides the format; its suffix only breaks ties."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO

from brickbat.data_sources.decoding import Lines
from brickbat.data_sources.delimited import read_delimited
from brickbat.data_sources.json_records import is_json, read_json
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Row, Table
from brickbat.data_sources.unpacking import ZIP_MAGIC, open_unpacked, peek, size_of

_WORKBOOK_MAGIC = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")


def read_file(source: str | Path, options: ReadOptions, guarded: bool = True) -> Table:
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
    start = peek(file, 4)
    if start == b"PAR1":
        from brickbat.data_sources.parquet import read_parquet

        return read_parquet(file, name)
    if start in _WORKBOOK_MAGIC:
        from brickbat.data_sources.workbooks import read_workbook

        return read_workbook(file, name, options)
    size = size_of(file)
    lines = Lines(file, name, options.encoding, stack)
    guessed = not options.encoding and not lines.encoding.lower().startswith(("utf", "ascii"))
    notes = [f"{name}: read as {lines.encoding}. If letters look wrong, give --encoding."] if guessed else []
    if is_json(lines, suffix):
        return read_json(lines, suffix, size, notes, options)
    return read_delimited(lines, suffix, options, notes, guarded)


def _closing(rows: Iterator[Row], stack: ExitStack) -> Iterator[Row]:
    """Once started with `next`, this closes the files even if it is dropped unread."""
    with stack:
        yield []
        yield from rows
