"""Writing tables, in the format that the file's suffix names."""

import csv
import datetime
import json
import math
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any

from brickbat.errors import InputError
from brickbat.outputs import writing_file
from brickbat.tables.cells import cell_text, guard
from brickbat.tables.unpacking import COMPRESSIONS, format_suffix

Rows = Iterable[Sequence[Any]]
Writer = Callable[[IO[bytes], Sequence[str], Rows], None]


def write_table(target: str | Path, columns: Sequence[str], rows: Rows) -> None:
    """Stream `rows` to a file, which appears only when whole, or as CSV to standard output for `-`."""
    if str(target) == "-":
        sys.stdout.flush()
        _write_delimited(",", sys.stdout.buffer, columns, rows)
        sys.stdout.buffer.flush()
        return
    path = Path(target).expanduser()
    check_target(path)
    with writing_file(path) as draft, _compressing(draft) as file:
        _WRITERS[format_suffix(path)](file, columns, rows)


def check_target(target: str | Path) -> None:
    """Refuse a path that `write_table` would refuse, before any work is spent on its rows."""
    if str(target) != "-" and format_suffix(target) not in _WRITERS:
        raise InputError(
            f"{target}: cannot tell which format to write. End the name in {', '.join(_WRITERS)}, "
            f"followed by {', '.join(COMPRESSIONS)} or .zip to compress it."
        )
    if Path(target).expanduser().is_dir():
        raise InputError(f"{target}: is a folder. Give the name of a file.")


@contextmanager
def _compressing(path: Path) -> Iterator[IO[bytes]]:
    suffix = path.suffix.lower()
    with path.open("wb") as file:
        if suffix not in (*COMPRESSIONS, ".zip"):
            yield file
            return
        # Workbook and Parquet writers seek, which a compressed stream cannot.
        with TemporaryFile(dir=path.parent) as plain:
            yield plain
            plain.seek(0)
            if suffix == ".zip":
                with (
                    zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
                    archive.open(path.stem, "w", force_zip64=True) as member,
                ):
                    copyfileobj(plain, member)
            else:
                with COMPRESSIONS[suffix][1](file, "wb") as packed:
                    copyfileobj(plain, packed)


class _LineWriter:
    """Ends rows in LF. The csv module is given CRLF, or it would leave a CR in a text unquoted."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, line: str) -> None:
        self._file.write(f"{line[:-2]}\n".encode())


def _write_delimited(separator: str, file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(_LineWriter(file), delimiter=separator)
    writer.writerows(map(_delimited_cell, row) for row in chain([columns], rows))


def _delimited_cell(value: Any) -> str:
    if type(value) is str and value.isascii():
        return value if value[:1].isalnum() else guard(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value)
    return guard(cell_text(value))


def _write_json_lines(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    keys = _distinct(columns)
    encode = json.JSONEncoder(ensure_ascii=False, default=_json_value).encode
    for row in rows:
        finite = (None if isinstance(it, float) and not math.isfinite(it) else it for it in row)
        line = encode(dict(zip(keys, finite, strict=True)))
        # Escaped, these breaks cannot split a record for a reader that uses str.splitlines().
        line = line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        file.write(f"{line}\n".encode(errors="backslashreplace"))


def _json_value(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else cell_text(value)


def _write_workbook(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    from brickbat.tables.workbooks import write_workbook

    write_workbook(file, columns, rows)


def _write_parquet(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    from brickbat.tables.parquet import write_parquet

    write_parquet(file, _distinct(columns), rows)


def _distinct(columns: Sequence[str]) -> list[str]:
    """Names for formats that address columns by name: a second `note` becomes `note_2`."""
    names: list[str] = []
    for column in columns:
        name, copy = column, 1
        while name in names or (copy > 1 and name in columns):
            copy += 1
            name = f"{column}_{copy}"
        names.append(name)
    return names


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
