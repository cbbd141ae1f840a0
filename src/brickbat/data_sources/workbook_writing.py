"""Writing Excel workbooks. A text is always stored as a string, so it never runs as a formula."""

import datetime
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Real
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter

from brickbat.data_sources.cells import cell_text
from brickbat.errors import InputError

_MAX_ROWS = 1_048_576
_MAX_CHARACTERS = 32_767
#: Excel keeps 15 digits, which would change a tweet's id.
_MAX_EXACT_INTEGER = 10**15
_OTHER_FORMATS = "Write .csv, .jsonl or .parquet instead."


def write_workbook(file: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with TemporaryDirectory() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(file, settings) as book:
            book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # The same rows, the same bytes.
            formats = {
                datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
                datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
                datetime.time: book.add_format({"num_format": "hh:mm:ss"}),
            }
            sheet = book.add_worksheet()
            for number, row in enumerate(chain([columns], rows)):
                if number == _MAX_ROWS:
                    raise InputError(f"An .xlsx sheet holds {_MAX_ROWS - 1:,} rows at most. {_OTHER_FORMATS}")
                for column, value in enumerate(row):
                    _write_cell(sheet, number, column, value, formats)


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[type, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_exact_number(value):
        sheet.write_number(row, column, value)
    elif type(value) in formats and getattr(value, "tzinfo", None) is None:
        sheet.write_datetime(row, column, value, formats[type(value)])
    elif text := cell_text(value):
        if len(text) > _MAX_CHARACTERS:
            raise InputError(
                f"Row {row} has a text of {len(text):,} characters, and an .xlsx cell holds "
                f"{_MAX_CHARACTERS:,}. {_OTHER_FORMATS}"
            )
        sheet.write_string(row, column, text)


def _is_exact_number(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) < _MAX_EXACT_INTEGER
    return isinstance(value, Real) and math.isfinite(value)
