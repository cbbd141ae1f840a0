"""Excel and OpenDocument workbooks, in and out."""

import datetime
import io
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from numbers import Real
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import cell_text, shown
from brickbat.tables.grids import grid_table
from brickbat.tables.names import is_text_name, names_a_column
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import (
    MAX_DOCUMENT_BYTES,
    MAX_SHEET_CELLS,
    Row,
    Table,
    check_unpacked_size,
    check_width,
    chosen_part,
    no_rows,
)
from brickbat.tables.unpacking import BLOCK, UNPACKING_ERRORS, size_of

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]{0,100}><(?!/)')


def read_workbook(file: IO[bytes], name: str, options: ReadOptions) -> Table:
    sheets = {sheet.name: sheet for sheet in _filled_sheets(file, name)}
    if not sheets:
        raise no_rows(name)
    sheet = sheets[chosen_part(name, "sheet", list(sheets), _likely(list(sheets.values()), options), options)]
    check_width(name, sheet.width)
    table = grid_table(name, enumerate(_rows(sheet), 1), options)
    others = ", ".join(shown(other) for other in sheets if other != sheet.name)
    notes = [Note(f"{name}: read the sheet {shown(sheet.name)}, not {others}.")] if others else []
    return replace(table, notes=(*notes, *table.notes))


def _likely(sheets: list[CalamineSheet], options: ReadOptions) -> list[str]:
    """The sheets whose header names a text, and those that may hold more posts under no usual header."""
    named = {
        it.name: [[cell for cell in row if names_a_column(cell, options)] for row in _top(it)]
        for it in sheets
    }
    # A sheet that describes the columns names them one below the other; the data names them in a row.
    headed = [it for it in sheets if max(counts := list(map(len, named[it.name]))) > 1 or sum(counts) == 1]
    texts = [
        it
        for it in headed
        if any(is_text_name(cell) or cell == options.text for row in named[it.name] for cell in row)
    ]
    best = texts or headed or sheets
    widths, height = {it.width for it in best}, max(it.height for it in best)
    alike = [it for it in sheets if it.width in widths or (it.width > 1 and 2 * it.height > height)]
    return [
        it.name for it in sheets if it in best or (it in alike and it.height > 1 and not any(named[it.name]))
    ]


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell merged down several rows, such as one label for them all, counts in each."""
    try:
        ranges = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        ranges = []
    left = sheet.start[1] if sheet.start else 0
    last_rows = {(top, column - left): bottom for (top, column), (bottom, _) in ranges}
    merged: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows(empty_as_none=True)):
        row = [_typed(cell) for cell in cells]
        for column in range(len(row)) if last_rows else ():
            if (number, column) in last_rows:
                merged[column] = last_rows[number, column], row[column]
            elif column in merged and number <= merged[column][0]:
                row[column] = merged[column][1]
        yield row


def _filled_sheets(file: IO[bytes], name: str) -> list[CalamineSheet]:
    try:
        if zipfile.is_zipfile(file):
            _check_size(zipfile.ZipFile(file), name, size_of(file))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            _sheet(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, *UNPACKING_ERRORS) as error:
        raise InputError(
            f"{name}: cannot be read as a workbook ({error}). Save it as .xlsx or CSV, with no password."
        ) from None
    return [sheet for sheet in sheets if sheet.height]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _check_size(archive: zipfile.ZipFile, name: str, packed: int) -> None:
    check_unpacked_size(name, packed, sum(it.file_size for it in archive.infolist()), MAX_DOCUMENT_BYTES)
    for part in archive.namelist():
        if "worksheets/" in part:
            with archive.open(part) as xml:
                letters, rows = _extent(xml)
            columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            if rows * columns > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name}: a sheet reaches to {letters.decode()}{rows}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell out there, or save the sheet as CSV."
                )


def _extent(xml: IO[bytes]) -> tuple[bytes, int]:
    """The last filled column and row. A sheet's declared size counts cells that are only formatted."""
    letters, rows, tail = {b""}, 0, b""
    while block := xml.read(BLOCK):
        if cells := _FILLED_CELL.findall(tail + block):
            letters.update(column for column, _ in cells)
            rows = max(rows, int(cells[-1][1]))
        tail = block[-200:]
    return max(letters, key=lambda it: (len(it), it)), rows


def _top(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in islice(sheet.iter_rows(), 20)]


def _typed(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


_MAX_ROWS = 1_048_576
_MAX_CHARACTERS = 32_767
#: Excel keeps 15 digits, which would change a tweet's id.
_MAX_EXACT_INTEGER = 10**15
_OTHER_FORMATS = "Write .csv, .jsonl or .parquet instead."


def write_workbook(file: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with TemporaryDirectory() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        # XlsxWriter leaves a zip file open when a write fails, which then prints a traceback of its own.
        packed = io.BytesIO()
        with _as_os_error(), xlsxwriter.Workbook(packed, settings) as book:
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
    file.write(packed.getbuffer())


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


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
