"""Parquet, in and out."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from brickbat.errors import InputError
from brickbat.tables.cells import cell_text
from brickbat.tables.table import Row, Table, check_unpacked_size
from brickbat.tables.unpacking import BLOCK, size_of

_READ_ROWS = 256
_WRITE_ROWS = 10_000
_DAMAGE = (pyarrow.ArrowException, OSError, UnicodeError, OverflowError)


def read_parquet(file: IO[bytes], name: str) -> Table:
    packed = size_of(file)
    try:
        parquet = pyarrow.parquet.ParquetFile(file, buffer_size=BLOCK, pre_buffer=False)
        groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
        columns = parquet.schema_arrow.names
    except _DAMAGE as error:
        raise _damaged(name, error) from None
    check_unpacked_size(name, packed, sum(group.total_byte_size for group in groups))
    return replace(Table.of(name, columns, _rows(parquet, name)), class_names=_class_names(parquet))


def _class_names(parquet: Any) -> dict[str, list[str]]:
    """Hugging Face stores classes as numbers, and their names in the metadata."""
    try:
        features = json.loads(parquet.schema_arrow.metadata[b"huggingface"])["info"]["features"]
        items = {column: it.get("feature", it) for column, it in features.items() if isinstance(it, dict)}
        return {column: list(map(str, it["names"])) for column, it in items.items() if "names" in it}
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}


def _rows(parquet: Any, name: str) -> Iterator[Row]:
    try:
        for batch in parquet.iter_batches(_READ_ROWS, use_threads=False):
            yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    except _DAMAGE as error:
        raise _damaged(name, error) from None


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: cannot be read as Parquet ({str(error).strip()}). Copy or save it again.")


def write_parquet(file: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A column's type is known only after the last row, so the rows wait in a private temporary file."""
    types: list[Any] = [pyarrow.null()] * len(columns)
    remaining, batches = iter(rows), 0
    with tempfile.TemporaryFile() as spool:
        while batch := list(zip(*islice(remaining, _WRITE_ROWS), strict=True)):
            types = [_widened(known, cells) for known, cells in zip(types, batch, strict=True)]
            pickle.dump(batch, spool)
            batches += 1
        spool.seek(0)
        schema = pyarrow.schema(list(zip(columns, types, strict=True)))
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for _ in range(batches):
                arrays = [_array(cells, kind) for cells, kind in zip(pickle.load(spool), types, strict=True)]
                writer.write_table(pyarrow.Table.from_arrays(arrays, schema=schema))


def _widened(known: Any, cells: Sequence[Any]) -> Any:
    """The type that holds `cells` and the earlier ones. Text holds anything."""
    try:
        schemas = [pyarrow.schema([("cell", kind)]) for kind in (known, pyarrow.array(cells).type)]
        kind = pyarrow.unify_schemas(schemas, promote_options="permissive").types[0]
    except (*_DAMAGE, TypeError):
        return pyarrow.string()
    # Parquet cannot store an object without keys.
    return pyarrow.string() if "struct<>" in str(kind) else kind


def _array(cells: Sequence[Any], kind: Any) -> Any:
    if kind == pyarrow.string():
        cells = [None if cell is None else cell_text(cell) for cell in cells]
    elif kind == pyarrow.float64():
        cells = [None if cell is None else float(cell) for cell in cells]
    return pyarrow.array(cells, kind)
